// Package schedule does recurring work so that a thing that fails costs only
// itself.
//
// A run asks each [Step] which items are due, and does them step by step.
// Every item runs behind its own boundary: an error, a panic, runtime.Goexit
// or a hang costs that item, and the run goes on. An item has [ItemTimeout]
// and [ItemCalls] network calls, which [Transport] counts.
//
// The steps that have work take turns. A turn is an equal share of the calls
// that the run has left, and ten seconds, after which the next step starts
// even if an item is still under way. Turns go round until the work, the
// calls or the run's time is used up; the rest waits for the next run. A step
// that got no turn goes first next time, and within a step the items that
// have waited longest for a try go first, so nothing starves.
package schedule

import (
	"cmp"
	"context"
	"log/slog"
	"time"
)

// A Step is one kind of work.
type Step struct {
	// Name identifies the step in the log and in [State]. It must be unique.
	Name string

	// Due lists the ids of all items due at now, the most pressing first. It
	// is called once, as a run starts, and must not use the network. Ids are
	// logged, so they must reveal nothing of what an item says.
	Due func(now time.Time) ([]string, error)

	// Do does one item. Time has passed since Due, so it should read the item
	// again and return nil if nothing is left to do. An item that it leaves
	// due is tried again in the next run. It returns [ErrNotNow] to wait
	// without failing.
	//
	// Its network calls must carry ctx and go through [Transport]. It should
	// return once ctx ends; otherwise it is abandoned, and may still be
	// running when the item is tried again. Apart from that, one step does one
	// item at a time, but a slow item overlaps with those of other steps.
	Do func(ctx context.Context, id string) error

	// Next, if set, returns the earliest due time strictly later than after,
	// or the zero time if there is none. The schedule runs then, without
	// waiting for its cron line. After is when the last run started, so the
	// answer may lie in the past. Next must not use the network.
	Next func(after time.Time) (time.Time, error)
}

// Config describes a schedule.
type Config struct {
	// Cron says when to run. It must come from [Parse].
	Cron Cron
	// Calls is how many network calls one run may make: [DefaultCalls] if
	// zero, and never fewer than [ItemCalls].
	Calls int
	// Steps are taken in this order.
	Steps []Step
	// Logger gets a line for each failure. Nil means [slog.Default].
	Logger *slog.Logger
	// Load, if set, is called once, by [New]. It returns what Save was last
	// given, or the zero State. If it fails, the schedule starts afresh.
	Load func() (State, error)
	// Save, if set, is called after every run, also one cut short by a
	// shutdown. If it fails, the schedule logs that and goes on.
	Save func(State) error
}

// DefaultCalls is a run's allowance of network calls when none is configured.
const DefaultCalls = 200

// clockCheck is the longest sleep. Timers do not notice a clock that is set or
// a machine that is suspended, so the wall clock is read again this often.
const clockCheck = time.Minute

// A Schedule runs steps. Its methods may be called concurrently.
type Schedule struct {
	cron   Cron
	calls  int
	steps  []Step
	ledger *ledger
	wake   chan struct{}
}

// New returns a schedule with its saved state loaded. Nothing runs until
// [Schedule.Run].
func New(cfg Config) *Schedule {
	return &Schedule{
		cron:   cfg.Cron,
		calls:  max(cmp.Or(cfg.Calls, DefaultCalls), ItemCalls),
		steps:  cfg.Steps,
		ledger: openLedger(cmp.Or(cfg.Logger, slog.Default()), cfg.Load, cfg.Save),
		wake:   make(chan struct{}, 1),
	}
}

// Run runs the steps at once, then on the cron line and at due times, until
// ctx ends. Runs never overlap: any number of times that pass during one make
// one more run after it. Call Run only once.
//
// When ctx ends, items under way get two seconds to return. The run that was
// cut short counts as neither failed nor complete.
func (s *Schedule) Run(ctx context.Context) {
	var tick time.Time
	for ctx.Err() == nil {
		started := wallClock()
		if !started.Before(tick) {
			tick = s.cron.Next(started)
		}
		s.runOnce(ctx, started)
		tick = s.sleep(ctx, started, tick)
	}
}

// Wake tells the schedule that a due time may have changed, so that it asks
// each step's Next again. Call it once the change is stored. It never blocks,
// and causes no run by itself.
func (s *Schedule) Wake() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// State returns a copy of what the schedule remembers. A failure shows in it
// at once, before its run has ended.
func (s *Schedule) State() State { return s.ledger.snapshot() }

// sleep waits for the tick, an earlier due time, or the end of ctx. It returns
// the tick, which moves if the clock was set back.
//
// Only due times later than the last run's start count. That includes work
// that fell due during the run, and leaves out the items that failed in it.
func (s *Schedule) sleep(ctx context.Context, lastRun, tick time.Time) time.Time {
	due := s.nextDue(ctx, lastRun)
	for ctx.Err() == nil {
		now := wallClock()
		tick = earliest(tick, s.cron.Next(now))
		wait := earliest(tick, due).Sub(now)
		if wait <= 0 {
			break
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(wait, clockCheck)):
		case <-s.wake:
			due = s.nextDue(ctx, earliest(lastRun, wallClock()))
		}
	}
	return tick
}

// nextDue returns the earliest due time of any step that is later than after,
// or the zero time.
func (s *Schedule) nextDue(ctx context.Context, after time.Time) time.Time {
	var first time.Time
	for _, step := range s.steps {
		if step.Next == nil {
			continue
		}
		next, err := isolate(ctx, lookupTimeout, func(context.Context) (time.Time, error) {
			return step.Next(after)
		})
		if err != nil {
			s.ledger.fail(ctx, step.Name, "", err)
		} else if next.After(after) {
			first = earliest(first, next)
		}
	}
	return first
}

// earliest returns the earlier of two times, where the zero time means never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// wallClock returns the time without its monotonic reading, as stored due
// times have it.
func wallClock() time.Time { return time.Now().UTC() }
