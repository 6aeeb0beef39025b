package schedule

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"sync"
	"time"
)

const (
	maxSavedTries = 1000
	maxHistory    = 12
	maxFailing    = 100
	maxStretches  = 200
	stretchesKept = 7 * 24 * time.Hour
	maxErrorRunes = 500
	// storeTimeout limits Load and Save. It is short because a shutdown waits for
	// Save. A Save that takes longer continues in the background.
	storeTimeout = 3 * time.Second
)

// A tracker keeps the State, and is safe for concurrent use. In memory it remembers
// every tried item that is still due. Only snapshots are cut to maxSavedTries.
type tracker struct {
	log  *slog.Logger
	save func(State) error

	mu    sync.Mutex
	state State
}

func newTracker(log *slog.Logger, load func() (State, error), save func(State) error) *tracker {
	t := &tracker{log: log, save: save}
	if load != nil {
		state, err := isolate(context.Background(), storeTimeout, func(context.Context) (State, error) {
			return load()
		})
		if err != nil {
			log.Error("The schedule could not load its state", "error", redactedText(err))
		} else {
			t.state = state
		}
	}
	// A snapshot shares no memory with what load returned, and its Tried is never nil.
	t.state = t.snapshot()
	return t
}

// persist passes the state to Config.Save.
func (t *tracker) persist() {
	if t.save == nil {
		return
	}
	state := t.snapshot()
	_, err := isolate(context.Background(), storeTimeout, func(context.Context) (struct{}, error) {
		return struct{}{}, t.save(state)
	})
	if err != nil {
		t.log.Error("The schedule could not save its state", "error", redactedText(err))
	}
}

// snapshot returns a deep copy of the state.
func (t *tracker) snapshot() State {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := t.state
	if state.Failure != nil {
		state.Failure = new(*state.Failure)
	}
	state.Failing = slices.Clone(state.Failing)
	state.History = slices.Clone(state.History)
	state.Stretches = slices.Clone(state.Stretches)
	state.Tried = map[string][]string{}
	for step, ids := range t.state.Tried {
		ids = dedupeKeepLast(ids)
		if len(ids) > 0 {
			state.Tried[step] = ids[max(0, len(ids)-maxSavedTries):]
		}
	}
	return state
}

// recordRun adds a run to the history. It is not called for an interrupted run.
// period is the longest wait between two runs.
func (t *tracker) recordRun(o Outcome, period time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if o.Failed == 0 {
		t.state.Completed = wallClock()
	}
	kept := t.state.History[:min(len(t.state.History), maxHistory-1)]
	t.state.History = append([]Outcome{o}, kept...)
	t.state.Stretches = withRun(t.state.Stretches, o, period)
}

// withRun adds a run to the last stretch or starts one, and drops those that are too old.
func withRun(stretches []Stretch, o Outcome, period time.Duration) []Stretch {
	next := Stretch{From: o.Started, Until: o.Started.Add(o.Took), Runs: 1, Failed: o.Failed > 0}
	if n := len(stretches); n > 0 {
		last := stretches[n-1]
		noneMissed := next.From.Sub(last.Until)/2 < period
		if noneMissed && last.Failed == next.Failed {
			next.From = last.From
			next.Runs += last.Runs
			stretches = stretches[:n-1]
		} else if noneMissed {
			stretches[n-1].Until = next.From
		}
	}
	stretches = append(stretches, next)
	stretches = slices.DeleteFunc(stretches, func(s Stretch) bool { return o.Started.Sub(s.Until) > stretchesKept })
	return stretches[max(0, len(stretches)-maxStretches):]
}

// recordFailure logs a failure and keeps it as the last one. It does nothing once ctx
// is done, because then the shutdown is the likely cause.
func (t *tracker) recordFailure(ctx context.Context, step, id string, err error) {
	if ctx.Err() != nil {
		return
	}
	f := &Failure{At: wallClock(), Step: step, Item: id, Error: redactedText(err)}
	log := t.log.With("step", f.Step, "item", f.Item, "error", f.Error)
	if p, ok := errors.AsType[*panicError](err); ok {
		log = log.With("stack", string(p.stack))
	}
	log.Error("The schedule failed at")

	t.mu.Lock()
	defer t.mu.Unlock()
	f.Tries = t.takeFailing(step, id).Tries + 1
	t.state.Failure = f
	kept := t.state.Failing[:min(len(t.state.Failing), maxFailing-1)]
	t.state.Failing = append([]Failure{*f}, kept...)
}

// recordSuccess ends an item's failures in a row.
func (t *tracker) recordSuccess(step, id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.takeFailing(step, id)
}

// takeFailing removes an item from [State.Failing], and returns its entry or the zero
// Failure. It is called with the lock held.
func (t *tracker) takeFailing(step, id string) Failure {
	i := slices.IndexFunc(t.state.Failing, func(f Failure) bool { return f.Step == step && f.Item == id })
	if i < 0 {
		return Failure{}
	}
	failure := t.state.Failing[i]
	t.state.Failing = slices.Delete(t.state.Failing, i, i+1)
	return failure
}

func (t *tracker) firstStep() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state.FirstStep
}

func (t *tracker) setFirstStep(step string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.FirstStep = step
}

func (t *tracker) recordTry(step, id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.Tried[step] = append(t.state.Tried[step], id)
}

// orderItems returns each due id once, in the order in which to try them. Items that
// were never tried come first, in the given order. The others follow, oldest try first.
// It also forgets the tries and failures of items that are no longer due.
func (t *tracker) orderItems(step string, due []string) []string {
	isDue := make(map[string]bool, len(due))
	for _, id := range due {
		isDue[id] = true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	tried := slices.DeleteFunc(dedupeKeepLast(t.state.Tried[step]), func(id string) bool { return !isDue[id] })
	t.state.Tried[step] = tried
	t.state.Failing = slices.DeleteFunc(t.state.Failing, func(f Failure) bool { return f.Step == step && !isDue[f.Item] })
	return dedupeKeepLast(slices.Concat(due, tried))
}

// dedupeKeepLast returns a copy of ids that keeps only the last occurrence of each.
func dedupeKeepLast(ids []string) []string {
	last := make(map[string]int, len(ids))
	for i, id := range ids {
		last[id] = i
	}
	var kept []string
	for i, id := range ids {
		if last[id] == i {
			kept = append(kept, id)
		}
	}
	return kept
}

var urlPattern = regexp.MustCompile(`(?i)[a-z][a-z0-9+.-]*://[^\s"]*`)

// redactedText returns an error's text for the log and the State. It removes URLs, because
// they can contain a token or reveal what an item is about.
func redactedText(err error) string {
	text := urlPattern.ReplaceAllString(err.Error(), "[URL]")
	return fmt.Sprintf("%.*s", maxErrorRunes, text)
}
