package github

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// A threadReader collects the signals of one issue, pull request or discussion during a poll.
type threadReader struct {
	poller *poller
	thread *thread // as GitHub has it now
	kind   item.Kind

	began        time.Time     // when the read began
	listedUpdate time.Time     // the thread's updated_at at that time
	stored       item.Thread   // zero if the thread is new to pager
	lastPush     item.PullRefs // the newest head whose push pager has recorded

	texts       map[int64]item.Text // of the comments and reviews that were listed, by id
	state       []item.Signal       // the present state; the first holds the thread itself
	events      []item.Signal       // what has been done in it
	textChanges []item.Signal       // edits and deletions of comments
}

func (p *poller) newThreadReader(t *thread, kind item.Kind, began time.Time) (*threadReader, error) {
	state := t.signal(kind, p.repo, item.SeqRead(began))
	stored, err := p.store.Item(state.ID())
	if err != nil {
		return nil, err
	}
	r := &threadReader{
		poller: p, thread: t, kind: kind, began: began, listedUpdate: t.Updated.Time,
		texts: map[int64]item.Text{}, state: []item.Signal{state},
	}
	if stored.Thread != nil {
		r.stored = *stored.Thread
		r.lastPush = cmp.Or(stored.PreviousHead, stored.Thread.Refs)
	}
	r.addEvents(r.newPayload("opened").threadSignals())
	return r, nil
}

func (r *threadReader) isStored() bool { return r.stored.Number != 0 }

// newPayload begins a webhook's payload. It holds a copy of the thread, which the caller may change.
func (r *threadReader) newPayload(action string) *payload {
	webhook := r.poller.newPayload(action)
	t := *r.thread
	switch {
	case r.kind == item.KindDiscussion:
		webhook.Discussion = &t
	case t.Head.SHA != "":
		webhook.Pull = &t
	default:
		webhook.Issue = &t
	}
	return webhook
}

// addEvents keeps the signals that tell of an event. It drops events from before the
// first poll. Otherwise a new label on an old thread would page for a question of years ago.
func (r *threadReader) addEvents(signals []item.Signal) {
	for _, signal := range signals {
		if signal.Event == nil || signal.Event.At.IsZero() {
			continue
		}
		if !signal.Event.At.Before(r.poller.cursor.FirstPoll) {
			r.events = append(r.events, signal)
		}
	}
}

// signals returns all that was collected. The newest events come first, so that a
// question which has been answered is not open even for a moment.
func (r *threadReader) signals() []item.Signal {
	current := r.state[0].Thread
	keepSeqIfUnchanged(&current.Header, &current.Header.Seq, r.stored.Header, r.stored.Header.Seq)
	keepSeqIfUnchanged(&current.Refs, &current.Refs.Seq, r.stored.Refs, r.stored.Refs.Seq)
	keepSeqIfUnchanged(&current.Size, &current.Size.Seq, r.stored.Size, r.stored.Size.Seq)
	keepSeqIfUnchanged(&current.Reviewers, &current.Reviewers.Seq, r.stored.Reviewers, r.stored.Reviewers.Seq)
	for i := range r.events {
		signal := &r.events[i]
		signal.Thread = current
		signal.LacksComments = false // the poll has listed them
		signal.Event.Content = r.texts[signal.Event.Comment]
	}
	slices.SortStableFunc(r.events, func(a, b item.Signal) int { return b.Event.At.Compare(a.Event.At) })
	return slices.Concat(r.state, r.events, r.textChanges)
}

// keepSeqIfUnchanged gives a fact the stored sequence number if it differs from the stored
// fact in nothing else. Reading it again then changes no record. seq must point into fact.
func keepSeqIfUnchanged[T any](fact *T, seq *int64, stored T, storedSeq int64) {
	readSeq := *seq
	*seq = storedSeq
	if !reflect.DeepEqual(*fact, stored) {
		*seq = readSeq
	}
}

func (r *threadReader) addComment(c comment) {
	if c.isPlaceholder(r.kind) {
		return
	}
	r.addText(c)
	webhook := r.newPayload("created")
	webhook.Comment = c
	r.addEvents(webhook.commentSignals())
}

// commentsSince returns the time from which to list the thread's comments. That is
// normally the last poll.
func (r *threadReader) commentsSince() time.Time {
	cursor := r.poller.cursor
	if !r.isStored() {
		return cursor.FirstPoll
	}
	since := cursor.Since
	hasUnrecordedPush := r.lastPush.Head != r.stored.Refs.Head
	if hasUnrecordedPush && r.lastPush.At.Before(since) {
		since = r.lastPush.At // readPush must place the push among the comments since then
	}
	return later(since, cursor.FirstPoll)
}

// readComments adds the conversation's comments if api is "issues", and the review
// comments if it is "pulls". count is how many there are, or nil if that is not known.
func (r *threadReader) readComments(ctx context.Context, api string, count *int) error {
	if count != nil && *count == 0 {
		return nil
	}
	p := r.poller
	listing := inRepo(p.repo, "/%s/%d/comments", api, r.thread.Number)
	if !p.isFirstPoll() {
		listing = listing.withQuery("since=" + r.commentsSince().Format(time.RFC3339))
	}
	comments, err := listTail[comment](ctx, p.client, listing)
	if err != nil {
		return err
	}
	for _, c := range comments {
		r.addComment(c)
	}
	return nil
}

// readPull reads what the listing of issues leaves out of a pull request: its own
// fields, its review comments, its reviews and its last push.
func (r *threadReader) readPull(ctx context.Context) error {
	p := r.poller
	at := time.Now()
	pull, err := get[thread](ctx, p.client, inRepo(p.repo, "/pulls/%d", r.thread.Number))
	if err != nil {
		return err
	}
	r.thread = &pull
	r.state = pull.signalsAsPull(p.repo, at)
	if err := r.readComments(ctx, "pulls", pull.LineComments); err != nil {
		return err
	}
	if pull.ended() != "" {
		return nil
	}
	reviews, err := listTail[comment](ctx, p.client, inRepo(p.repo, "/pulls/%d/reviews", pull.Number))
	if err != nil {
		return err
	}
	for _, review := range reviews {
		r.addText(review)
		webhook := r.newPayload("submitted")
		webhook.Review = review
		r.addEvents(webhook.submittedReviewSignals())
	}
	return r.readPush(ctx, reviews)
}

// readPush adds a push if the head has changed. GitHub lists no pushes, so the last
// commit stands in for one.
func (r *threadReader) readPush(ctx context.Context, reviews []comment) error {
	pull := r.thread
	previous := r.lastPush
	if previous.Head == "" && len(reviews) > 0 {
		lastReview := reviews[len(reviews)-1]
		previous = item.PullRefs{Stamp: item.Stamp{At: lastReview.Submitted.Time}, Head: lastReview.Commit}
	}
	// With no earlier head to compare, a push matters only if it may have followed a comment.
	noPreviousHead := previous.Head == ""
	noComments := pull.Comments != nil && *pull.Comments == 0
	if noPreviousHead && noComments {
		return nil
	}
	if previous.Head == pull.Head.SHA || pull.User.isBot() {
		return nil
	}

	commits, err := listTail[pullCommit](ctx, r.poller.client, inRepo(r.poller.repo, "/pulls/%d/commits", pull.Number))
	if err != nil || len(commits) == 0 {
		return ignoreDenied(err)
	}
	head := commits[len(commits)-1]
	committed := later(head.Commit.Committer.Date.Time, previous.At)
	committedWhileOpen := committed.After(pull.Created.Time) && !committed.After(pull.Updated.Time)
	if noPreviousHead && !committedWhileOpen {
		return nil
	}

	// The push is dated at the pull request's last update, unless another event may have
	// caused that update. The commit's date then gives the better order.
	mayFollowPush := func(signal item.Signal) bool {
		return signal.Event.At.After(previous.At) && !signal.Event.At.Before(committed)
	}
	webhook := r.newPayload("synchronize")
	webhook.Sender = head.pusher()
	if noPreviousHead || slices.ContainsFunc(r.events, mayFollowPush) {
		webhook.Pull.Updated.Time = committed
	}
	r.addEvents(webhook.threadSignals())
	return nil
}
