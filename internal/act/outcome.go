package act

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// An action ends as done, not done or unknown. It is unknown if it failed after a
// write had gone out, until a webhook or a read shows what became of that write.

// errNoKey leaves unknown the outcome of a run from format 1 that has not had a try since.
var errNoKey = errors.New("the action has no key to look for")

const (
	// writeSettles is how long after a write GitHub may still carry it out. It
	// abandons a request after ten seconds.
	writeSettles = 15 * time.Second
	// Reads for an unknown outcome begin writeSettles apart, and slow down to
	// longestRecheck. So many of them take about three days.
	longestRecheck = 10 * time.Minute
	rechecks       = 440
)

// itemChanged wakes the run that waits to learn an item's unknown outcome.
var itemChanged = flow.NewEvent[struct{}]("item.changed")

// Recheck has GitHub asked again about an item's action whose outcome is unknown.
func (a *Actor) Recheck(tx *store.Tx, id item.ID) error {
	return itemChanged.EmitIn(a.Engine, tx, string(id), struct{}{})
}

// An ending is how an action's calls ended.
type ending struct {
	success item.Ending // what there is to say if err is nil
	err     error
	stopped bool
}

// A finding is what became of an action.
type finding string

const (
	foundDone    finding = "done"
	foundNotDone finding = "not done"
	tooEarly     finding = "not done so far" // its last write may still be carried out
	noAnswer     finding = "no answer"
)

// run carries the action out. The run succeeds only if the action was done.
func (w work) run(ctx context.Context) (string, error) {
	success, err := w.action.do(w, ctx)
	return retry.Result(w.conclude(ctx, ending{success: success, err: err}))
}

// conclude reports the outcome and, if that is unknown, finds it out and corrects
// the report. It returns the last line of the audit log.
func (w work) conclude(ctx context.Context, end ending) (string, error) {
	result, err := flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		found, err := w.findInRecords(tx, end)
		if err != nil {
			return "", err
		}
		return w.report(tx, end, found)
	})
	if err != nil || !retry.WasReported(result) {
		return result, err
	}
	told := end.stopped // whoever stopped it knows
	for round := 0; retry.IsUnknown(result) && round < rechecks; round++ {
		found, err := flow.Step(ctx, "find out", w.findOut)
		if err != nil {
			return "", err
		}
		if found != noAnswer {
			result, err = flow.Transact(ctx, "correct the report", func(tx *store.Tx) (string, error) { return w.report(tx, end, found) })
			if err != nil {
				return "", err
			}
		}
		if !retry.IsUnknown(result) {
			break
		}
		if found == noAnswer && !told {
			told = true
			if err := w.tellOfGivingUp(ctx, end, result); err != nil {
				return "", err
			}
		}
		itemChanged.Wait(ctx, "wait for news", string(w.ID), min(writeSettles<<min(round, 10), longestRecheck))
	}
	if !told && retry.WasReported(result) {
		return result, w.tellOfGivingUp(ctx, end, result)
	}
	return result, nil
}

// findInRecords says what became of the action, as far as pager knows without asking.
func (w work) findInRecords(tx *store.Tx, end ending) (finding, error) {
	if end.err == nil {
		return foundDone, nil
	}
	now, err := w.standing(tx)
	switch {
	case err != nil:
		return "", err
	case !now.action.Sent:
		return foundNotDone, nil
	case now.recorded:
		return foundDone, nil
	default:
		return noAnswer, nil
	}
}

// findOut asks GitHub what became of the action, unless a webhook has told.
func (w work) findOut(ctx context.Context) (finding, error) {
	now, err := records.Read(w.Records, w.standing)
	if err != nil || now.recorded {
		return foundDone, err
	}
	if !w.mayDo(w.Dialogue.Action.By.ID, w.Dialogue.Action.Button) {
		return noAnswer, nil // another's token would answer for another
	}
	w.Dialogue.Action = &now.action
	asked := time.Now()
	done := false
	gh, err := w.connect(ctx, w.Repo)
	if err == nil {
		done, err = w.action.isOnGitHub(w, ctx, gh)
	}
	switch {
	case err != nil:
		return noAnswer, ctx.Err()
	case done:
		return foundDone, nil
	case asked.Sub(now.action.Unanswered) < writeSettles:
		return tooEarly, nil
	default:
		return foundNotDone, nil
	}
}

// report puts the outcome on the card and in the audit log, and returns the log's line.
func (w work) report(tx *store.Tx, end ending, found finding) (string, error) {
	now, err := w.standing(tx)
	if err != nil {
		return "", err
	}
	ending := w.endingOf(end, found, now)
	err = w.Records.Modify(tx, w.ID, records.PriorityPress, func(rec *records.Record) {
		rec.Item = rec.WithOutcome(now.action, ending, time.Now())
	})
	if err != nil {
		return "", err
	}
	return card.AuditOutcome(ending, w.RefusedPulls(now.action)), w.Records.Audit(tx, w.Item, now.action, ending)
}

// endingOf says how the action ended, given its calls and what was found out since.
func (w work) endingOf(end ending, found finding, now standing) item.Ending {
	ending := end.success
	switch found {
	case foundDone:
		ending.Result = item.ResultDone
	case foundNotDone:
		ending.Result = item.ResultNotDone
	default:
		ending.Result = item.ResultUnknown
	}
	if found != foundDone {
		ending.Reason = reasonFor(end.err, now.action)
	}
	if w.Dependency != nil && end.err != nil {
		ending.Tally = w.tallyIn(now.item)
	}
	return ending
}

// tellOfGivingUp sounds a notice for whoever confirmed the action, unless it was
// refused while they were still looking at its card.
func (w work) tellOfGivingUp(ctx context.Context, end ending, result string) error {
	_, err := flow.Transact(ctx, "tell who confirmed", func(tx *store.Tx) (bool, error) {
		now, err := w.standing(tx)
		if err != nil || !now.action.WasDelayed(time.Now()) {
			return false, err
		}
		outcome := item.Outcome{Action: *w.Dialogue.Action}
		outcome.Reason = reasonFor(end.err, now.action)
		outcome.Result = item.ResultNotDone
		if retry.IsUnknown(result) {
			outcome.Result = item.ResultUnknown
		}
		_, err = w.notices.StartIn(tx, notice{Item: w.ID, Outcome: outcome})
		return true, err
	})
	return err
}

// A standing is an action and its item as the records have them now.
type standing struct {
	item     item.Item // zero if its record is lost
	action   item.Action
	underWay bool // the card still waits for this action
	recorded bool // the records show that it has happened
}

func (w work) standing(tx *store.Tx) (standing, error) {
	rec, err := w.Records.Get(tx, w.ID)
	if err != nil {
		return standing{}, err
	}
	now := standing{item: rec.Item, action: *w.Dialogue.Action}
	if action := rec.ActionAt(w.Dialogue.Action.At); action != nil {
		now.action, now.underWay = *action, action == rec.Dialogue.Action
	} else {
		now.action.Sent = true // nothing says that it was not
	}
	if rec.ID == "" || !now.action.Sent {
		return now, nil
	}
	w.Dialogue.Action = &now.action
	now.recorded, err = w.action.isRecorded(w, tx, rec.Item)
	return now, err
}
