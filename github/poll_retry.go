package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
)

// A pendingRetry is a thread that a look could not read and went past, so that it holds
// up no other. Later looks try it again, ever less often.
type pendingRetry struct {
	Start  time.Time     `json:"start,omitzero"`   // the cursor's, when it first failed
	Events []issueEvent  `json:"events,omitempty"` // those that the cursor has passed, newest first
	Why    string        `json:"why"`
	Due    time.Time     `json:"due"`
	Wait   time.Duration `json:"wait"` // from the last failure until Due
}

const (
	firstDebtWait = 30 * time.Second
	maxDebtWait   = 15 * time.Minute
	maxDebtEvents = 100
	// patience is the wait after which a failure is no longer taken for a passing one.
	patience = 2 * time.Minute
)

// affectsAllCalls reports whether calls about other things would fail as this one did.
func affectsAllCalls(ctx context.Context, err error) bool {
	_, limited := RetryAt(err)
	return limited || HasStatus(err, http.StatusUnauthorized) || err != nil && ctx.Err() != nil
}

// owe notes the failure to read a thread. The next take stores it.
func (l *poller) owe(key string, events []issueEvent, failure error) {
	d, known := l.owed[key]
	if !known {
		d.Start = l.from.FirstPoll
	}
	d.Events = slices.Concat(events, d.Events)
	d.Events = d.Events[:min(len(d.Events), maxDebtEvents)]
	d.Wait = cmp.Or(min(2*d.Wait, maxDebtWait), firstDebtWait)
	d.Why, d.Due = failure.Error(), time.Now().Add(d.Wait).UTC()
	l.owed[key] = d
}

// owing makes a feed that reads what is new, and then the debts that are due.
// It fails for as long as one stands, but never with a refusal, which would
// have the whole feed left alone.
func owing(fresh func(*poller, context.Context) error, again func(*poller, context.Context, string, pendingRetry) error) func(*poller, context.Context) error {
	return func(l *poller, ctx context.Context) error {
		if err := fresh(l, ctx); err != nil && !errors.Is(err, errUnchanged) {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(l.owed)) {
			d := l.owed[key]
			if time.Now().Before(d.Due) {
				continue
			}
			l.from.FirstPoll, l.from.Since = d.Start, d.Start
			switch err := again(l, ctx, key, d); {
			case affectsAllCalls(ctx, err):
				return err
			case err == nil || isGoneOrMoved(err):
				delete(l.owed, key)
			default:
				l.owe(key, nil, err)
			}
			if err := l.take(l.position.Cursors[l.feed]); err != nil {
				return err
			}
		}
		if keys := slices.Sorted(maps.Keys(l.owed)); len(keys) > 0 {
			return fmt.Errorf("%d left out for now, such as %s: %s", len(keys), keys[0], l.owed[keys[0]].Why)
		}
		return nil
	}
}
