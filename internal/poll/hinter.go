package poll

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

const (
	// slowHintsEvery is how often each of the [github.SlowHintSources] is asked.
	slowHintsEvery = 15 * time.Minute

	// A query that GitHub gives up on costs extra points. After two in a row, a source's queries
	// name half as many repositories, down to minHintBatch. They try more again after smallBatchesFor.
	minHintBatch    = 12
	smallBatchesFor = 15 * time.Minute
)

// A feedHint is a hint that has changed, or the first of its kind since the start.
type feedHint struct {
	github.Hint
	first bool
	quick bool // it is from the source that is asked in each period
}

// priority returns how soon the hint wants its feed polled.
func (h feedHint) priority(state github.PollState, firstStart time.Time) github.Priority {
	isRecent := time.Since(h.Updated) < activeFor && h.Updated.After(firstStart)
	isNew := !h.first || isRecent
	switch {
	case isNew && h.quick && !h.IsAboutRepo():
		return github.PriorityNews
	case isNew || h.IsUnread(state):
		return github.PrioritySoon
	default:
		return github.PrioritySweep
	}
}

// A hinter asks GitHub which repositories have changed. It stores nothing.
type hinter struct {
	github *github.Client
	log    *slog.Logger
	repos  chan []item.Repo // to ask about next

	mu       sync.Mutex
	failures map[string]string // by the source's name, if its last round had one
}

// An askedSource is what a source of hints has said so far.
type askedSource struct {
	github.HintSource
	quick      bool
	last       map[hintKey]github.Hint
	due        time.Time // of a slow one
	batch      int
	resizedAt  time.Time
	lastFailed bool // its last call may have been too heavy
}

type hintKey struct {
	repoID int64
	feed   string
}

func newHinter(client *github.Client, log *slog.Logger) *hinter {
	return &hinter{github: client, log: log, repos: make(chan []item.Repo, 1), failures: map[string]string{}}
}

func newAskedSource(source github.HintSource) *askedSource {
	return &askedSource{HintSource: source, last: map[hintKey]github.Hint{}, batch: github.MaxHintBatch}
}

// askAbout requests a round of hints. It does not block.
func (h *hinter) askAbout(repos []item.Repo) {
	select {
	case h.repos <- repos:
	default: // a round is pending already
	}
}

// run makes a round for each request, until ctx ends. A round asks for activity, and
// then at most one slow source, so that the next round is not late.
func (h *hinter) run(ctx context.Context, out chan<- []feedHint) {
	activity := newAskedSource(github.ActivitySource())
	activity.quick = true
	var slow []*askedSource
	for _, source := range github.SlowHintSources() {
		slow = append(slow, newAskedSource(source))
	}
	for {
		select {
		case <-ctx.Done():
			return
		case repos := <-h.repos:
			h.ask(ctx, activity, repos, out)
			next := slices.MinFunc(slow, func(a, b *askedSource) int { return a.due.Compare(b.due) })
			if time.Now().Before(next.due) {
				continue
			}
			next.due = time.Now().Add(slowHintsEvery)
			h.ask(ctx, next, repos, out)
		}
	}
}

// ask asks one source about the repositories, and passes on what is new after each call.
func (h *hinter) ask(ctx context.Context, source *askedSource, repos []item.Repo, out chan<- []feedHint) {
	source.growBatch()
	var failure error
	for _, batch := range h.github.HintBatches(source.HintSource, repos, source.batch) {
		hints, err := h.hints(ctx, source.HintSource, batch)
		send(ctx, out, source.news(hints))
		failure = cmp.Or(failure, err)
		if github.AffectsAllCalls(ctx, err) {
			break
		}
		failedTwice := source.lastFailed && mayBeTooHeavy(err)
		source.lastFailed = mayBeTooHeavy(err)
		if failedTwice && source.batch > minHintBatch {
			source.resize(source.batch / 2)
			break
		}
	}
	if ctx.Err() == nil {
		h.note(source.Name, failure)
	}
}

// mayBeTooHeavy reports whether a smaller query might have succeeded.
func mayBeTooHeavy(err error) bool { return err != nil && !github.IsHidden(err) }

func (h *hinter) hints(ctx context.Context, source github.HintSource, batch []item.Repo) (hints []github.Hint, err error) {
	defer catchPanic(&err)
	return h.github.Hints(ctx, source, batch)
}

// news returns the hints that the source has not given before, and remembers them.
func (s *askedSource) news(hints []github.Hint) []feedHint {
	var news []feedHint
	for _, hint := range hints {
		key := hintKey{repoID: hint.RepoID, feed: hint.Feed}
		last, known := s.last[key]
		if !known || hint.Differs(last) {
			news = append(news, feedHint{Hint: hint, first: !known, quick: s.quick})
		}
		s.last[key] = hint
	}
	return news
}

func (s *askedSource) growBatch() {
	if time.Since(s.resizedAt) >= smallBatchesFor && s.batch < github.MaxHintBatch {
		s.resize(s.batch*2 + 1)
	}
}

func (s *askedSource) resize(batch int) {
	s.batch = min(batch, github.MaxHintBatch)
	s.resizedAt = time.Now()
	s.lastFailed = false
}

// note records how a source's round ended. It logs a failure only if the last round had none.
func (h *hinter) note(source string, failure error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if failure == nil {
		delete(h.failures, source)
		return
	}
	if h.failures[source] == "" {
		h.log.Warn("GitHub did not say which repositories have changed", "about", source, "error", failure)
	}
	h.failures[source] = failure.Error()
}

// notes returns a note for each source that is failing.
func (h *hinter) notes() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	var notes []string
	for _, source := range slices.Sorted(maps.Keys(h.failures)) {
		const format = "pager cannot ask which repositories have %s, so it may notice changes late (%s)"
		notes = append(notes, fmt.Sprintf(format, source, h.failures[source]))
	}
	return notes
}
