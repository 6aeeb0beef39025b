package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// threads reads the issues and pull requests that have changed, one write each,
// the one that changed first going first.
func (l *poller) threads(ctx context.Context) error {
	at := time.Now()
	all, next, err := l.changedThreads(ctx)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(t thread) bool { return t.Updated.Before(l.from.DoneThrough) })
	if len(all) == 0 {
		return l.take(next)
	}
	events, eventsErr := l.events(ctx)
	if affectsAllCalls(ctx, eventsErr) {
		return eventsErr
	}
	progress := l.from
	through := &progress.DoneThrough
	if eventsErr != nil { // what was written need not wait for them, and is read again once they come
		through = &progress.DoneWithoutEvents
	}
	for _, t := range slices.Backward(all) {
		if t.Updated.Before(*through) {
			continue
		}
		switch signals, err := l.thread(ctx, t, events[t.Number], at); {
		case affectsAllCalls(ctx, err):
			return err
		case err == nil:
			l.find(t.Updated.Time, signals...)
		case !isGoneOrMoved(err):
			l.owe(fmt.Sprint("#", t.Number), events[t.Number], err)
		}
		*through = t.Updated.Time
		if err := l.take(progress); err != nil {
			return err
		}
	}
	if eventsErr != nil {
		return eventsErr
	}
	return l.take(next)
}

// threadAgain makes do, after some minutes, with the part that can be read: a card
// for something that turns out to be answered is better than none.
func (l *poller) threadAgain(ctx context.Context, key string, d pendingRetry) error {
	at, number := time.Now(), strings.TrimPrefix(key, "#")
	t, err := get[thread](ctx, l.Client, inRepo(l.repo, "/issues/%s", number))
	if err != nil {
		return err
	}
	if err := l.confirmAgain(ctx); err != nil {
		return err
	}
	signals, err := l.thread(ctx, t, d.Events, at)
	if err == nil || d.Wait >= patience && !isGoneOrMoved(err) {
		l.find(t.Updated.Time, signals...)
	}
	return err
}

// changedThreads lists issues and pull requests alike. A first look takes the
// hundred open ones that changed last.
func (l *poller) changedThreads(ctx context.Context) (all []thread, next Cursor, err error) {
	if !l.first() {
		path := inRepo(l.repo, "/issues?state=all&sort=updated&direction=desc&per_page=50")
		return changed(ctx, l, path, func(t thread) time.Time { return t.Updated.Time })
	}
	next, err = scan(ctx, l, inRepo(l.repo, "/issues?state=open&sort=updated&direction=desc&per_page=100"), "", func(page []thread) bool {
		all = page
		return false
	})
	next.ETag = "" // it is another listing's
	return all, next, err
}

// A threadReader collects the signals about one thread.
type threadReader struct {
	*poller
	thread *thread
	kind   item.Kind
	known  item.Thread
	told   item.PullRefs // up to which its pushes have been accounted for
	state  []item.Signal // how it stands
	deeds  []item.Signal

	at        time.Time           // when the reading began
	listed    time.Time           // the thread's updated_at at that time
	texts     map[int64]item.Text // of the comments and reviews that were listed
	withdrawn []item.Signal       // see [threadReader.readWithdrawn]
}

// thread returns how a thread stands, and what has been done in it since the first
// look. It returns what it learned even if some calls failed.
func (l *poller) thread(ctx context.Context, t thread, events []issueEvent, at time.Time) ([]item.Signal, error) {
	kind := item.KindIssue
	if t.AsPull != nil {
		kind = item.KindPull
	}
	s, err := l.story(&t, kind, at)
	if err != nil {
		return nil, err
	}
	err = ignoreForbidden(s.readComments(ctx, "issues", t.Comments))
	if kind == item.KindPull {
		err = cmp.Or(err, ignoreForbidden(s.readPull(ctx)))
	}
	s.addEvents(events)
	if err == nil {
		err = s.readWithdrawn(ctx)
	}
	return s.signals(), err
}

// ignoreForbidden allows for a credential that may read issues but not pull requests.
func ignoreForbidden(err error) error {
	if HasStatus(err, http.StatusForbidden) {
		return nil
	}
	return err
}

func (l *poller) story(t *thread, kind item.Kind, at time.Time) (*threadReader, error) {
	s := &threadReader{poller: l, thread: t, kind: kind, state: []item.Signal{t.signal(kind, l.repo, item.SeqRead(at))}}
	s.at, s.listed, s.texts = at, t.Updated.Time, map[int64]item.Text{}
	known, err := l.Item(s.state[0].ID())
	if known.Thread != nil {
		s.known, s.told = *known.Thread, cmp.Or(known.PreviousHead, known.Thread.Refs)
	}
	s.add(s.payload("opened").threadSignals())
	return s, err
}

// payload starts a webhook about a copy of the thread.
func (s *threadReader) payload(action string) *payload {
	p, t := s.poller.payload(action), *s.thread
	switch {
	case s.kind == item.KindDiscussion:
		p.Discussion = &t
	case t.Head.SHA != "":
		p.Pull = &t
	default:
		p.Issue = &t
	}
	return p
}

// add keeps the deeds of a webhook. What was done before the first look is left
// to that look, so a new label does not page for a question of years ago.
func (s *threadReader) add(signals []item.Signal) {
	for _, signal := range signals {
		if signal.Event != nil && !signal.Event.At.IsZero() && !signal.Event.At.Before(s.from.FirstPoll) {
			s.deeds = append(s.deeds, signal)
		}
	}
}

// signals puts the newest deeds first, so that an answered question is never open.
func (s *threadReader) signals() []item.Signal {
	now := s.state[0].Thread
	keepStamp(&now.Header, &now.Header.Seq, s.known.Header, s.known.Header.Seq)
	keepStamp(&now.Refs, &now.Refs.Seq, s.known.Refs, s.known.Refs.Seq)
	keepStamp(&now.Size, &now.Size.Seq, s.known.Size, s.known.Size.Seq)
	for i, signal := range s.deeds {
		s.deeds[i].Thread = now
		signal.Event.Content = s.texts[signal.Event.Comment]
	}
	slices.SortStableFunc(s.deeds, func(a, b item.Signal) int { return b.Event.At.Compare(a.Event.At) })
	return slices.Concat(s.state, s.deeds, s.withdrawn)
}

// keepStamp gives a fact that is known already the stamp that it has, so that
// reading it again changes no record. seq points into the fact.
func keepStamp[T any](fact *T, seq *int64, known T, knownSeq int64) {
	read := *seq
	if *seq = knownSeq; !reflect.DeepEqual(*fact, known) {
		*seq = read
	}
}

func (s *threadReader) addComment(c comment) {
	if c.isPlaceholder(s.kind) {
		return
	}
	s.noteText(c)
	p := s.payload("created")
	p.Comment = c
	s.add(p.commentSignals())
}

// unreadSince returns the time from which the thread's comments are read: that of
// the last look, or an earlier one if the thread is new to pager or a push must be placed among them.
func (s *threadReader) unreadSince() time.Time {
	since := s.from.Since
	switch {
	case s.known.Number == 0:
		since = s.from.FirstPoll
	case s.told.Head != s.known.Refs.Head && s.told.At.Before(since):
		since = s.told.At
	}
	return newest(timestamp{since}, timestamp{s.from.FirstPoll})
}

// readComments reads those of the conversation ("issues") or on lines ("pulls").
func (s *threadReader) readComments(ctx context.Context, of string, count *int) error {
	if count != nil && *count == 0 {
		return nil
	}
	listing := inRepo(s.repo, "/%s/%d/comments", of, s.thread.Number)
	if !s.first() {
		listing = listing.withQuery("since=" + s.unreadSince().Format(time.RFC3339))
	}
	comments, err := listTail[comment](ctx, s.Client, listing)
	for _, c := range comments {
		s.addComment(c)
	}
	return err
}

// readPull replaces the thread, which was read as an issue, with the pull request.
func (s *threadReader) readPull(ctx context.Context) error {
	at := time.Now()
	pull, err := get[thread](ctx, s.Client, inRepo(s.repo, "/pulls/%d", s.thread.Number))
	if err != nil {
		return err
	}
	s.thread, s.state = &pull, pull.signalsAsPull(s.repo, at)
	if err := s.readComments(ctx, "pulls", pull.LineComments); err != nil || pull.ended() != "" {
		return err
	}
	reviews, err := listTail[comment](ctx, s.Client, inRepo(s.repo, "/pulls/%d/reviews", pull.Number))
	if err != nil {
		return err
	}
	for _, review := range reviews {
		s.noteText(review)
		p := s.payload("submitted")
		p.Review = review
		s.add(p.submittedReviewSignals())
	}
	return s.readPush(ctx, reviews)
}

// readPush accounts for a head that is new. GitHub lists no pushes, so the
// pusher is taken from the last commit, and so is the time if the order matters.
func (s *threadReader) readPush(ctx context.Context, reviews []comment) error {
	before := s.told
	if before.Head == "" && len(reviews) > 0 {
		last := reviews[len(reviews)-1]
		before = item.PullRefs{Stamp: item.Stamp{At: last.Submitted.Time}, Head: last.Commit}
	}
	// With no head to compare, a push matters only if it may have followed an answer.
	unanswered := before.Head == "" && s.thread.Comments != nil && *s.thread.Comments == 0
	if unanswered || before.Head == s.thread.Head.SHA || s.thread.User.actor("").Bot {
		return nil
	}
	commits, err := listTail[pullCommit](ctx, s.Client, inRepo(s.repo, "/pulls/%d/commits", s.thread.Number))
	if err != nil || len(commits) == 0 {
		return ignoreDenied(err)
	}
	head, p := commits[len(commits)-1], s.payload("synchronize")
	if p.Sender = cmp.Or(head.Committer, head.Author); p.Sender.Login == webFlow {
		p.Sender = head.Author
	}
	committed := newest(head.Commit.Committer.Date, timestamp{before.At})
	if before.Head == "" && (!committed.After(s.thread.Created.Time) || committed.After(s.thread.Updated.Time)) {
		return nil
	}
	if before.Head == "" || slices.ContainsFunc(s.deeds, func(d item.Signal) bool { return d.Event.At.After(before.At) && !d.Event.At.Before(committed) }) {
		p.Pull.Updated.Time = committed
	}
	s.add(p.threadSignals())
	return nil
}
