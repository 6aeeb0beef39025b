package flow

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/pager/pager/records/store"
)

const (
	// maxNap bounds how long a step of the wall clock can go unseen.
	maxNap = time.Minute
	// perWrite bounds the runs or events that one write of the engine's handles.
	perWrite = 256
	// orphanWait is how long a run waits for its flow to be defined again.
	orphanWait = 7 * 24 * time.Hour
)

// An alarm is when the clock will next look at the timers.
type alarm struct {
	at        atomic.Int64
	earlier   chan struct{}
	flowAdded atomic.Bool // and it may have runs waiting
}

func (a *alarm) wake() {
	select {
	case a.earlier <- struct{}{}:
	default:
	}
}

// mind wakes the clock if this write sets a timer before the alarm.
func (a *alarm) mind(tx *store.Tx, due instant) {
	if due == never {
		return
	}
	tx.AfterCommit(func() {
		if int64(due) < a.at.Load() {
			a.wake()
		}
	})
}

// keepTime rings timers until ctx ends. Only the first of them is in memory.
func (e *Engine) keepTime(ctx context.Context) error {
	for ctx.Err() == nil {
		next := now().add(maxNap)
		e.alarm.at.Store(int64(next)) // before looking, so that no new timer is missed
		added := e.alarm.flowAdded.Swap(false)
		err := e.insist(ctx, func() error {
			due, err := e.firstDue()
			next = min(next, due)
			if err != nil || due > now() && !added {
				return err
			}
			return e.db.Update(e.tick)
		})
		if err != nil {
			return err
		}
		e.alarm.at.Store(int64(next))
		select {
		case <-time.After(time.Until(next.time())):
		case <-e.alarm.earlier:
		case <-e.db.Closed():
			return store.ErrClosed
		case <-ctx.Done():
		}
	}
	return nil
}

// firstDue returns when the first timer rings or the oldest event expires.
func (e *Engine) firstDue() (due instant, err error) {
	due = never
	err = e.db.View(func(tx *store.Tx) error {
		timer, timerErr := take(tx, timers.Index, store.Span{}, 1)
		for _, entry := range timer {
			due = instant(store.KeyInt(entry.Sort))
		}
		event, eventErr := take(tx, eventsByAge, store.Span{}, 1)
		for _, entry := range event {
			due = min(due, instant(store.KeyInt(entry.Sort)).add(e.config.KeepEvents))
		}
		return errors.Join(timerErr, eventErr)
	})
	return due, err
}

// tick handles some of what is due.
func (e *Engine) tick(tx *store.Tx) error {
	due := store.Span{To: store.IntKey(int64(now()) + 1)}
	if _, err := e.visit(tx, timers, due, perWrite, func(r record) error { return e.ring(tx, r) }); err != nil {
		return err
	}
	return cmp.Or(e.expireEvents(tx), e.fill(tx))
}

// ring does what a run's timer was set for.
func (e *Engine) ring(tx *store.Tx, r record) error {
	switch {
	case r.Untold:
		r.Untold, r.Wake = false, e.expiry(&r)
		if err := e.save(tx, &r); err != nil {
			return err
		}
		return e.raise(tx, r)
	case r.State.Ended():
		return e.expire(tx, r)
	case r.overdue():
		return e.stopOverdue(tx, r)
	case r.Await != nil:
		return e.settle(tx, r, r.Await.timeOut)
	case r.State == Sleeping:
		return e.requeue(tx, r)
	case r.Stage == stageGather:
		return e.release(tx, r)
	case r.Stage == stageSeat && e.catalog.flow(r.Flow) == nil:
		return e.fail(tx, r, final(NameAppUnavailable, "flow %q has not been defined for %v", r.Flow, orphanWait))
	}
	r.Wake = 0 // its minute is up, or its flow is back
	if err := e.save(tx, &r); err != nil {
		return err
	}
	return e.pull(tx, r.line(r.Stage))
}

// expiry is when an ended run is deleted. PerMinute counts runs, so a run that it
// let start stays for its minute.
func (e *Engine) expiry(r *record) instant {
	return max(r.Ended.add(e.config.KeepRuns), r.Paced.add(time.Minute))
}

func (e *Engine) expire(tx *store.Tx, r record) error {
	if e.live[r.id] != nil { // stopped, and its last step has yet to be saved
		r.Wake = now().add(e.config.Grace)
		return e.save(tx, &r)
	}
	return errors.Join(runs.Delete(tx, r.id), deleteOf(tx, steps, r.id), deleteOf(tx, inputs, r.id), deleteOf(tx, receipts, r.id))
}

// markOrphans sets the timers of queued runs whose flows are not defined.
func (e *Engine) markOrphans() error {
	var all []string
	err := e.db.View(func(tx *store.Tx) (err error) {
		all, err = shelves(tx, byStatus, "")
		return err
	})
	marked := map[string]bool{}
	for _, shelf := range all {
		if _, flow := shelfOwner(shelf); err == nil && !marked[flow] && e.catalog.flow(flow) == nil {
			marked[flow] = true
			err = e.markOrphansOf(flow)
		}
	}
	return err
}

func (e *Engine) markOrphansOf(flow string) (err error) {
	rest := store.Prefix(seatLine(flow))
	for found := perWrite; found == perWrite && err == nil; {
		err = e.db.Update(func(tx *store.Tx) (err error) {
			found, err = e.visit(tx, lines, rest, perWrite, func(r record) error {
				rest.From = r.place() + "\x00"
				if r.Wake != 0 {
					return nil
				}
				r.Wake = now().add(orphanWait)
				return e.save(tx, &r)
			})
			return err
		})
	}
	return err
}
