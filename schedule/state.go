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

// State is what a schedule remembers across restarts. It marshals as JSON, and
// its size is bounded.
type State struct {
	// Completed is when the last run in which nothing failed ended, or zero.
	// Items that had to wait for the next run are no failure.
	Completed time.Time `json:"completed,omitzero"`
	// Failure is the last failure, or nil. A complete run leaves it in place.
	Failure *Failure `json:"failure,omitempty"`
	// FirstStep names the step that goes first, having missed its turn.
	FirstStep string `json:"first_step,omitempty"`
	// Tried lists, by step, up to 1,000 items that were tried and may still be
	// due, from the longest untried to the latest.
	Tried map[string][]string `json:"tried,omitempty"`
	// History holds the last 12 runs, the newest first.
	History []Outcome `json:"history,omitempty"`
}

// An Outcome says how one run went.
type Outcome struct {
	Started time.Time     `json:"started"`
	Took    time.Duration `json:"took"`
	// Tried counts the items that it tried, and Left those that it did not reach.
	Tried int `json:"tried,omitempty"`
	Left  int `json:"left,omitempty"`
	// Failed counts the items that failed, and the steps that could not list theirs.
	Failed int `json:"failed,omitempty"`
	Calls  int `json:"calls,omitempty"`
}

// A Failure says what failed, and holds nothing of what the item says.
type Failure struct {
	At   time.Time `json:"at"`
	Step string    `json:"step"`
	// Item is the item's id, or empty if the step's Due or Next failed.
	Item string `json:"item,omitempty"`
	// Error is the error's text without URLs, cut to 500 characters. A step
	// must itself keep the item's words out of the errors it returns.
	Error string `json:"error"`
}

const (
	maxSavedTries = 1000
	maxHistory    = 12
	maxErrorRunes = 500
	// storeTimeout bounds Load and Save. It is short because a shutdown waits
	// for Save, and one that takes longer still finishes in the background.
	storeTimeout = 3 * time.Second
)

// A ledger keeps the State. In memory it knows every tried item that is still
// due; only the copies that leave it are cut to maxSavedTries.
type ledger struct {
	log  *slog.Logger
	save func(State) error

	mu    sync.Mutex
	state State
}

func openLedger(log *slog.Logger, load func() (State, error), save func(State) error) *ledger {
	l := &ledger{log: log, save: save}
	if load != nil {
		state, err := isolate(context.Background(), storeTimeout, func(context.Context) (State, error) {
			return load()
		})
		if err != nil {
			log.Error("The schedule could not load its state", "error", describe(err))
		} else {
			l.state = state
		}
	}
	l.state = l.snapshot() // shares nothing with what load returned, and has a map
	return l
}

func (l *ledger) persist() {
	if l.save == nil {
		return
	}
	state := l.snapshot()
	_, err := isolate(context.Background(), storeTimeout, func(context.Context) (struct{}, error) {
		return struct{}{}, l.save(state)
	})
	if err != nil {
		l.log.Error("The schedule could not save its state", "error", describe(err))
	}
}

func (l *ledger) snapshot() State {
	l.mu.Lock()
	defer l.mu.Unlock()
	state := l.state
	if state.Failure != nil {
		state.Failure = new(*state.Failure)
	}
	state.History = slices.Clone(state.History)
	state.Tried = map[string][]string{}
	for step, ids := range l.state.Tried {
		if ids = latestTries(ids); len(ids) > 0 {
			state.Tried[step] = ids[max(0, len(ids)-maxSavedTries):]
		}
	}
	return state
}

// finish notes a run that no shutdown cut short.
func (l *ledger) finish(o Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if o.Failed == 0 {
		l.state.Completed = wallClock()
	}
	kept := l.state.History[:min(len(l.state.History), maxHistory-1)]
	l.state.History = append([]Outcome{o}, kept...)
}

// fail logs a failure and notes it, unless ctx has ended: what goes wrong
// during a shutdown is the shutdown's doing.
func (l *ledger) fail(ctx context.Context, step, id string, err error) {
	if ctx.Err() != nil {
		return
	}
	f := &Failure{At: wallClock(), Step: step, Item: id, Error: describe(err)}
	log := l.log.With("step", f.Step, "item", f.Item, "error", f.Error)
	if p, ok := errors.AsType[*panicError](err); ok {
		log = log.With("stack", string(p.stack))
	}
	log.Error("The schedule failed at")

	l.mu.Lock()
	defer l.mu.Unlock()
	l.state.Failure = f
}

func (l *ledger) firstStep() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state.FirstStep
}

func (l *ledger) setFirstStep(step string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state.FirstStep = step
}

func (l *ledger) noteTry(step, id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state.Tried[step] = append(l.state.Tried[step], id)
}

// order returns each due id once: first those never tried, as given, then the
// rest from the longest untried. It forgets the tries of items no longer due.
func (l *ledger) order(step string, due []string) []string {
	isDue := make(map[string]bool, len(due))
	for _, id := range due {
		isDue[id] = true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	tried := slices.DeleteFunc(latestTries(l.state.Tried[step]), func(id string) bool { return !isDue[id] })
	l.state.Tried[step] = tried
	return latestTries(slices.Concat(due, tried))
}

// latestTries returns a new list that has each id at its last place only.
func latestTries(ids []string) []string {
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

// describe returns an error's text for the log and the State. URLs go, since
// they can hold a token or name what an item is about.
func describe(err error) string {
	text := urlPattern.ReplaceAllString(err.Error(), "[URL]")
	return fmt.Sprintf("%.*s", maxErrorRunes, text)
}
