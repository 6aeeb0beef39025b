package github

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/item"
)

// A pendingRetry is a thread that a poll could not read. The cursor moves past it, so
// that it delays no other thread, and later polls retry it with a growing delay.
type pendingRetry struct {
	// FirstPoll is what [Cursor.FirstPoll] was at the first failure.
	FirstPoll time.Time `json:"start,omitzero"`
	// Events are the thread's events that the cursor has passed, newest first.
	Events      []issueEvent     `json:"events,omitempty"`
	Failures    int              `json:"failures"` // in a row
	LastFailure item.CallFailure `json:"last_failure"`
	Due         time.Time        `json:"due"`
}

const (
	firstRetryDelay = 30 * time.Second
	maxRetryDelay   = 15 * time.Minute
	maxRetryEvents  = 100
)

// retryLater notes that a thread could not be read. The next save stores the note.
func (p *poller) retryLater(key string, events []issueEvent, failure error) {
	pending, known := p.retries[key]
	if !known {
		pending.FirstPoll = p.cursor.FirstPoll
	}
	events = slices.Concat(events, pending.Events)
	pending.Events = events[:min(len(events), maxRetryEvents)]
	pending.Failures++
	pending.LastFailure = FailureOf(failure)
	pending.Due = time.Now().Add(backoff.Delay(firstRetryDelay, maxRetryDelay, pending.Failures)).UTC()
	p.retries[key] = pending
}

// runRetries calls read for each pending retry that is due.
//
// It returns an error for as long as any retry is pending, so that health shows it.
// That error is never a refusal, which would make the caller pause the whole feed.
func (p *poller) runRetries(ctx context.Context, read func(ctx context.Context, key string) error) error {
	for _, key := range slices.Sorted(maps.Keys(p.retries)) {
		pending := p.retries[key]
		if time.Now().Before(pending.Due) {
			continue
		}
		// The cursor has passed this thread, so read all of it that came after the first poll.
		p.cursor.FirstPoll = pending.FirstPoll
		p.cursor.Since = pending.FirstPoll
		err := read(ctx, key)
		switch {
		case AffectsAllCalls(ctx, err):
			return err
		case err == nil || isGoneOrMoved(err):
			delete(p.retries, key)
		default:
			p.retryLater(key, nil, err)
		}
		if err := p.save(p.state.Cursors[p.feed]); err != nil {
			return err
		}
	}
	if len(p.retries) == 0 {
		return nil
	}
	example := slices.Min(slices.Collect(maps.Keys(p.retries)))
	return fmt.Errorf("%d left out for now, such as %s: %s", len(p.retries), example, Describe(p.retries[example].LastFailure))
}
