// Package schedule runs recurring work in such a way that one failure does not hold
// up the rest.
//
// Work is divided into steps, and each [Step] has items. A run asks every step which
// of its items are due, and then does them. Each item is isolated: if it returns an
// error, panics, calls runtime.Goexit or hangs, the run continues with the others. An
// item may take [ItemTimeout] and make [ItemCalls] network calls, which [Transport]
// counts.
//
// The steps that have work take turns. In its turn, a step may use an equal share of
// the calls that the run has left, for up to ten seconds. After that the next step
// starts, even if an item is still running. The turns repeat until the run is out of
// work, calls or time, and what remains waits for the next run.
//
// No work starves. A step that got no turn goes first in the next run, and within a
// step the items that have waited longest for a try go first.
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

	// Due lists the ids of all items that are due at now, the most urgent first. It
	// is called once at the start of each run, and must not use the network. Ids are
	// logged, so they must not contain private content.
	Due func(now time.Time) ([]string, error)

	// Do does one item. Time has passed since Due, so it should read the item again,
	// and return nil if nothing is left to do. An item that is still due afterwards is
	// tried again in the next run. To wait without failing, Do returns [ErrNotNow].
	//
	// Its network calls must carry ctx and go through [Transport]. It should return
	// once ctx is done. If it does not, it is abandoned, and may still be running when
	// the item is tried again. Apart from that, a step does one item at a time. A slow
	// item can overlap with the items of other steps.
	Do func(ctx context.Context, id string) error

	// Next is optional. It returns the step's earliest due time that is strictly later
	// than after, or the zero time if there is none. The schedule then runs at that
	// time, without waiting for its cron line. after is when the last run started, so
	// the result may be in the past. Next must not use the network.
	Next func(after time.Time) (time.Time, error)
}

// Config describes a schedule.
type Config struct {
	// Cron says when to run. It must come from [Parse].
	Cron Cron
	// Calls is how many network calls one run may make. Zero means [DefaultCalls],
	// and a value below [ItemCalls] is raised to that.
	Calls int
	// Steps get their turns in this order.
	Steps []Step
	// Logger receives each failure. Nil means [slog.Default].
	Logger *slog.Logger
	// Load is optional, and is called once, by [New]. It returns what Save was last
	// given, or the zero State. If it fails, the schedule starts with the zero State.
	Load func() (State, error)
	// Save is optional, and is called after every run, including one that a shutdown
	// interrupted. If it fails, the schedule logs the error and continues.
	Save func(State) error
}

// DefaultCalls is the default of [Config.Calls].
const DefaultCalls = 200

// maxSleep is how often a sleeping schedule reads the wall clock again. Timers do not
// notice when the clock is set or the machine is suspended.
const maxSleep = time.Minute

// A Schedule runs steps. Its methods may be called concurrently.
type Schedule struct {
	cron    Cron
	calls   int
	steps   []Step
	tracker *tracker
	wake    chan struct{}
}

// New returns a schedule with its saved state loaded. Nothing runs until
// [Schedule.Run].
func New(cfg Config) *Schedule {
	return &Schedule{
		cron:    cfg.Cron,
		calls:   max(cmp.Or(cfg.Calls, DefaultCalls), ItemCalls),
		steps:   cfg.Steps,
		tracker: newTracker(cmp.Or(cfg.Logger, slog.Default()), cfg.Load, cfg.Save),
		wake:    make(chan struct{}, 1),
	}
}

// Run runs the steps at once, and then on the cron line and at due times, until ctx is
// done. Call it only once. Runs never overlap. However many of those times pass during
// a run, only one more run follows it.
//
// When ctx is done, running items get two seconds to return. The interrupted run counts
// as neither failed nor complete.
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

// State returns a copy of the schedule's state. A failure appears in it at once,
// before the run has ended.
func (s *Schedule) State() State { return s.tracker.snapshot() }

// sleep waits until tick, which is the next firing of the cron line, or until an earlier
// due time. It returns tick, moved earlier if the clock was set back.
//
// Only due times after the start of the last run count. So work that fell due during
// that run causes another run, but an item that failed in it does not.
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
			return tick
		case <-time.After(min(wait, maxSleep)):
			continue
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
			s.tracker.recordFailure(ctx, step.Name, "", err)
		} else if next.After(after) {
			first = earliest(first, next)
		}
	}
	return first
}

// earliest returns the earlier of two times, where the zero time means never.
func earliest(a, b time.Time) time.Time {
	if b.IsZero() {
		return a
	}
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}

// wallClock returns the current time without a monotonic reading. Stored due times have
// none either, so comparisons with them follow the wall clock.
func wallClock() time.Time { return time.Now().UTC() }
