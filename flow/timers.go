package flow

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pager/pager/records/store"
)

const (
	// maxTimerSleep is the longest that the timer loop sleeps, so that it notices a
	// jump of the wall clock within that time.
	maxTimerSleep = time.Minute
	// maxRowsPerTx is the most runs or events that the timer loop changes in one
	// transaction.
	maxRowsPerTx = 256
	// orphanTimeout is how long an orphan waits before it fails. An orphan is a run
	// whose flow the program no longer defines.
	orphanTimeout = 7 * 24 * time.Hour
)

// A timerLoop is the state that other goroutines share with [Engine.runTimers].
type timerLoop struct {
	sleepsUntil atomic.Int64 // a timestamp
	wakeup      chan struct{}
	changed     atomic.Bool // a flow was defined or its schedules were set
}

// definitionsChanged makes the loop store the schedules, and look for queued runs of new flows.
func (l *timerLoop) definitionsChanged() {
	l.changed.Store(true)
	l.wake()
}

func (l *timerLoop) wake() {
	select {
	case l.wakeup <- struct{}{}:
	default: // a wakeup is already pending
	}
}

// wakeBy makes sure that, once tx has committed, the loop does not sleep past due.
func (l *timerLoop) wakeBy(tx *store.Tx, due timestamp) {
	if due > now().add(maxTimerSleep) {
		return // the loop reads the store again before then
	}
	tx.AfterCommit(func() {
		if int64(due) < l.sleepsUntil.Load() {
			l.wake()
		}
	})
}

// runTimers fires timers until ctx is done. The timers are in the store, and only
// the time of the earliest is kept in memory.
func (e *Engine) runTimers(ctx context.Context) error {
	e.timerLoop.changed.Store(true)
	sweepAt := now()
	for ctx.Err() == nil {
		// Publish the latest possible time before reading the store, so that a timer
		// which is set during the read still wakes the loop.
		next := now().add(maxTimerSleep)
		e.timerLoop.sleepsUntil.Store(int64(next))

		changed := e.timerLoop.changed.Swap(false)
		err := e.retryStore(ctx, func() (err error) {
			if changed {
				if err := e.db.Update(e.applyDefinitions); err != nil {
					return err
				}
			}
			if sweepAt <= now() {
				if sweepAt, err = e.sweepOnce(); err != nil {
					return err
				}
			}
			due, err := e.fireDue()
			next = min(next, due, sweepAt)
			return err
		})
		if err != nil {
			return err
		}

		e.timerLoop.sleepsUntil.Store(int64(next))
		select {
		case <-time.After(time.Until(next.time())):
		case <-e.timerLoop.wakeup:
		case <-ctx.Done():
		}
	}
	return nil
}

// applyDefinitions stores the schedules, and gives out slots to the runs of new flows.
func (e *Engine) applyDefinitions(tx *store.Tx) error {
	for _, d := range e.registry.all() {
		if err := d.syncSchedules(tx); err != nil {
			return err
		}
	}
	return e.fillSlots(tx)
}

// fireDue fires some of the timers and schedules that are due. It returns the earliest time
// that it saw, so after any work that time has passed.
func (e *Engine) fireDue() (timestamp, error) {
	var runDue, scheduleDue timestamp
	var waking bool
	err := e.db.View(func(tx *store.Tx) (err error) {
		if runDue, err = earliest(tx, runsByDue.index); err != nil {
			return err
		}
		if _, waking, err = firstRow(tx, wakeups, store.Span{}); err != nil {
			return err
		}
		scheduleDue, err = earliest(tx, schedulesByDue)
		return err
	})
	if err == nil && scheduleDue <= now() {
		err = e.db.Update(e.fireSchedules)
	}
	if err == nil && runDue <= now() {
		err = e.db.Update(e.fireDueTimers)
	}
	if err == nil && waking {
		return now(), e.db.Update(e.continueWaking)
	}
	return min(runDue, scheduleDue), err
}

// earliest returns the first time in an index by time, or never.
func earliest[V any](tx *store.Tx, ix *store.Index[V]) (timestamp, error) {
	first, err := scanIndex(tx, ix, store.Span{}, 1)
	if len(first) == 0 {
		return never, err
	}
	return timestamp(store.KeyInt(first[0].Sort)), nil
}

// fireDueTimers fires up to maxRowsPerTx timers.
func (e *Engine) fireDueTimers(tx *store.Tx) error {
	_, err := e.forEachRun(tx, runsByDue, through(now()), maxRowsPerTx, func(r runRecord) error {
		return e.fireTimer(tx, r)
	})
	return err
}

// fireTimer handles a run whose timer is due. A run has only one timer, and the
// run's state tells what the timer was set for.
func (e *Engine) fireTimer(tx *store.Tx, r runRecord) error {
	switch {
	case r.EndEventPending:
		r.EndEventPending = false
		r.WakeAt = e.timerOfEnded(&r)
		if err := e.saveRun(tx, &r); err != nil {
			return err
		}
		return e.emitEndEvent(tx, r)
	case r.State.Ended() && e.passes[r.id] != nil:
		// The run was stopped, but its pass has yet to save its last step.
		r.WakeAt = now().add(e.config.Grace)
		return e.saveRun(tx, &r)
	case r.State.Ended() && r.HoldsKey: // the process crashed before the pass could release it
		return e.releaseKey(tx, r)
	case r.State.Ended():
		return e.deleteExpiredRun(tx, r)
	case r.overdue():
		return e.stopOverdue(tx, r)
	case r.State == Sleeping:
		return e.requeue(tx, r)
	case r.Stage == stageCollect:
		return e.finishCollecting(tx, r)
	case r.Stage == stageSlot && e.registry.lookup(r.Flow) == nil:
		return e.failRun(tx, r, finalError(NameAppUnavailable, "flow %q has not been defined for %v", r.Flow, orphanTimeout))
	}
	// Either drainQueue set the timer, or the run was an orphan and its flow has been
	// defined again.
	r.WakeAt = 0
	if err := e.saveRun(tx, &r); err != nil {
		return err
	}
	return e.drainQueue(tx, r.queueKey(r.Stage))
}

// setOrphanTimers sets a timer for each run that waits for a slot and whose flow is
// not defined.
func (e *Engine) setOrphanTimers() error {
	var flows []string
	err := e.db.View(func(tx *store.Tx) (err error) {
		flows, err = listFlows(tx)
		return err
	})
	if err != nil {
		return err
	}
	for _, flow := range flows {
		if e.registry.lookup(flow) != nil {
			continue
		}
		if err := e.setOrphanTimersOf(flow); err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) setOrphanTimersOf(flow string) error {
	remaining := store.Prefix(slotQueueKey(flow))
	for {
		var found int
		err := e.db.Update(func(tx *store.Tx) (err error) {
			found, err = e.forEachRun(tx, runsByQueue, remaining, maxRowsPerTx, func(r runRecord) error {
				remaining.From = r.queuePosition() + "\x00"
				if r.WakeAt != 0 {
					return nil
				}
				r.WakeAt = now().add(orphanTimeout)
				return e.saveRun(tx, &r)
			})
			return err
		})
		if err != nil || found < maxRowsPerTx {
			return err
		}
	}
}
