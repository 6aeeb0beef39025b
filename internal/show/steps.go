package show

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// DueStep returns a step that renders items at a set time, such as the end of a snooze.
// Each record names the step that it waits for.
func (r *Reconciler) DueStep(name string) schedule.Step {
	return schedule.Step{
		Name: name,
		Due:  func(now time.Time) ([]string, error) { return r.records.DueItems(name, now) },
		Next: func(after time.Time) (time.Time, error) { return r.records.NextDue(name, after) },
		Do:   r.renderOnSchedule,
	}
}

// BehindStep returns the step that retries the cards which [Reconciler.Run] failed to render.
func (r *Reconciler) BehindStep() schedule.Step { return r.retryStep("behind", false) }

// RenamesStep returns the step that retries failed cleanups, such as a refused rename.
func (r *Reconciler) RenamesStep() schedule.Step { return r.retryStep("renames", true) }

func (r *Reconciler) retryStep(name string, cleanups bool) schedule.Step {
	return schedule.Step{
		Name: name,
		Due:  func(time.Time) ([]string, error) { return r.records.FailedRenders(cleanups) },
		Do:   r.renderOnSchedule,
	}
}

// renderOnSchedule renders an item and cleans up after it. If the card fails, the record
// is unchanged, so the item is due again at the next run. An item that has to wait for
// the rate limit is handed to [Reconciler.Run], which gets to it sooner than that.
func (r *Reconciler) renderOnSchedule(ctx context.Context, key string) error {
	id := item.ID(key)
	unlock, err := r.lockItem(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()

	callCtx, cancel := withGracePeriod(ctx, stepGracePeriod)
	defer cancel()
	err = r.withRender(id, func(rd *render) error { return rd.updateCardIfDue(callCtx) })
	if err == nil {
		err = r.withRender(id, func(rd *render) error { return rd.cleanUpIfPending(ctx) })
	}
	if refusal, ok := errors.AsType[*telegram.Error](err); ok {
		return refusal // health shows Telegram's answer and nothing else
	}
	if !mustWait(err) {
		return err
	}
	if err := r.records.Update(func(tx *store.Tx) error { return r.records.Redraw(tx, id) }); err != nil {
		return err
	}
	return schedule.ErrNotNow
}

// updateCardIfDue does nothing if another render has dealt with the item since the step listed it.
func (rd *render) updateCardIfDue(ctx context.Context) error {
	due := !rd.rec.Due.At.IsZero() && !rd.rec.Due.At.After(rd.now)
	cardIsPending := rd.rec.Pending != nil && !rd.onlyCleanupIsPending()
	if due || cardIsPending {
		return rd.updateCard(ctx)
	}
	return nil
}

// cleanUpIfPending leaves a cleanup that fails to the schedule's next run.
func (rd *render) cleanUpIfPending(ctx context.Context) error {
	if !rd.onlyCleanupIsPending() {
		return nil
	}
	err := rd.cleanUp(ctx)
	if err == nil || mustWait(err) {
		return err
	}
	return errors.Join(err, rd.reconciler.noteFailure(rd.rec.ID, err, true))
}
