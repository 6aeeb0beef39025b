package show

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// DueStep returns the step that shows the items whose wake time, for the step of
// that name, has come.
func (s *Reconciler) DueStep(name string) schedule.Step {
	return schedule.Step{
		Name: name,
		Due:  func(now time.Time) ([]string, error) { return s.Records.Due(name, now) },
		Next: func(after time.Time) (time.Time, error) { return s.Records.NextDue(name, after) },
		Do:   s.scheduled,
	}
}

// RenamesStep returns the step for refused renames, and other owed follow-ups.
func (s *Reconciler) RenamesStep() schedule.Step { return s.failedStep("renames", true) }

// BehindStep returns the step for the cards that the live path could not show.
func (s *Reconciler) BehindStep() schedule.Step { return s.failedStep("behind", false) }

func (s *Reconciler) failedStep(name string, tidying bool) schedule.Step {
	return schedule.Step{
		Name: name,
		Due:  func(time.Time) ([]string, error) { return s.Records.FailedRenders(tidying) },
		Do:   s.scheduled,
	}
}

// scheduled shows an item and tidies up after it. If its card fails, its record
// is unchanged, and so it is due again. What has to wait for the rate limit is
// handed to the live path, which will get to it before the next run does.
func (s *Reconciler) scheduled(ctx context.Context, key string) error {
	id := item.ID(key)
	unlock, err := s.locks.lock(ctx, key)
	if err != nil {
		return err
	}
	defer s.Records.SignalPending() // the live path passes over an item that is locked
	defer unlock()

	calls, cancel := outlast(ctx, lastScheduledCalls)
	defer cancel()
	err = s.with(id, func(sh *render) error { return sh.showIfDue(calls) })
	if err == nil {
		err = s.with(id, func(sh *render) error { return sh.tidyIfOwed(ctx) })
	}
	if refusal, ok := errors.AsType[*telegram.Error](err); ok {
		return refusal // health shows Telegram's answer and nothing else
	}
	if !mustWait(err) {
		return err
	}
	if err := s.Records.Update(func(tx *store.Tx) error {
		return s.Records.Redraw(tx, id)
	}); err != nil {
		return err
	}
	return schedule.ErrNotNow
}

func (sh *render) showIfDue(ctx context.Context) error {
	due := !sh.rec.Due.At.IsZero() && !sh.rec.Due.At.After(sh.now)
	if lag := sh.rec.Pending; !due && (lag == nil || lag.Priority == records.PriorityCleanup) {
		return nil
	}
	return sh.card(ctx)
}

func (sh *render) tidyIfOwed(ctx context.Context) error {
	if sh.rec.Pending == nil || sh.rec.Pending.Priority != records.PriorityCleanup {
		return nil
	}
	err := sh.tidy(ctx)
	if err == nil || mustWait(err) {
		return err
	}
	return errors.Join(err, sh.noteFailure(sh.rec.ID, err, true))
}
