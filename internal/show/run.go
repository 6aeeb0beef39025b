package show

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// An attempt is one try by [Reconciler.Run] to render one item.
type attempt struct {
	id      item.ID
	lane    records.Lane
	started time.Time
	err     error // why the item must be tried again; set when the attempt ends
}

// Run renders pending items until ctx ends. It takes the best priority first, and
// normally one item at a time in each chat.
func (r *Reconciler) Run(ctx context.Context) {
	callCtx, cancel := withGracePeriod(ctx, runGracePeriod)
	defer cancel()
	throttle := newThrottle()
	finished := make(chan attempt)

	for ctx.Err() == nil {
		_ = r.retryUnrecorded() // writes that still fail are kept for the next round
		now := time.Now()
		next, unlock, found := r.lockNext(throttle, now)
		if found {
			throttle.start(next)
			go func() {
				next.err = r.renderAndNoteFailure(callCtx, next.id)
				unlock()
				finished <- next
			}()
			continue
		}
		select {
		case ended := <-finished:
			throttle.finish(ended)
		case <-r.records.PendingAdded():
		case <-time.After(time.Until(throttle.nextChange(now))):
		case <-ctx.Done():
		}
	}

	for range throttle.running {
		<-finished
	}
	if err := r.retryUnrecorded(); err != nil {
		r.log.Error("A message in the chat was never recorded, and will be sent again", "error", err)
	}
}

// lockNext locks the first pending item that need not wait.
func (r *Reconciler) lockNext(throttle *throttle, now time.Time) (next attempt, unlock func(), found bool) {
	laneIsOpen := func(lane records.Lane) bool { return throttle.allowsLane(lane, now) }
	tryLock := func(id item.ID) bool {
		if throttle.allowsItem(id, now) {
			unlock, _ = r.itemLocks.tryLock(string(id))
		}
		return unlock != nil
	}
	lane, id, err := r.records.NextPending(laneIsOpen, tryLock)
	if err != nil {
		r.log.Error("The cards that are waiting could not be read", "error", err)
	}
	return attempt{id: id, lane: lane, started: now}, unlock, unlock != nil
}

// renderAndNoteFailure renders a locked item, and returns an error if Run should try it
// again. A permanent failure is left to the schedule instead, where it shows in health.
func (r *Reconciler) renderAndNoteFailure(ctx context.Context, id item.ID) error {
	err := r.renderPending(ctx, id)
	if err == nil || mustWait(err) || ctx.Err() != nil {
		return err
	}
	permanent := isPermanent(err)
	if !permanent && r.hasFailedBefore(id) {
		return err // an outage is logged and noted once, not at every try
	}
	r.log.Warn("A card could not be shown", "item", id, "error", err)
	if noteErr := r.noteFailure(id, err, permanent); noteErr != nil {
		return errors.Join(err, noteErr)
	}
	if permanent {
		return nil
	}
	return err
}

// renderPending does what a locked item is pending for: its card, or else its cleanup.
// A panic becomes errPanic.
func (r *Reconciler) renderPending(ctx context.Context, id item.ID) (err error) {
	defer func() {
		if recover() != nil { // the value is not logged, since it may quote the item
			r.log.Error("Showing a card panicked", "item", id, "stack", string(debug.Stack()))
			err = errPanic
		}
	}()
	return r.withRender(id, func(rd *render) error {
		pending := rd.rec.Pending
		if pending == nil || pending.LeftToSchedule {
			return nil
		}
		if rd.onlyCleanupIsPending() {
			return rd.cleanUp(ctx)
		}
		folded, err := rd.foldStorm()
		if err != nil || folded {
			return err
		}
		return rd.updateCard(ctx)
	})
}

// hasFailedBefore reports whether a failure of the item's pending render is already noted.
func (r *Reconciler) hasFailedBefore(id item.ID) bool {
	rec, err := r.records.Load(id)
	return err == nil && rec.Pending != nil && rec.Pending.Failed
}

// noteFailure marks the item's pending render as failed, so that the schedule tries it too.
// With leaveToSchedule, only the schedule does.
func (r *Reconciler) noteFailure(id item.ID, failure error, leaveToSchedule bool) error {
	return r.records.Update(func(tx *store.Tx) error {
		return r.records.Modify(tx, id, records.NoRender, func(rec *records.Record) {
			if rec.Pending == nil {
				return
			}
			rec.Pending.Failed = true
			rec.Pending.LeftToSchedule = leaveToSchedule
			rec.Pending.Error = failure.Error()
			rec.Pending.Withheld = errors.Is(failure, ErrPublic)
		})
	})
}
