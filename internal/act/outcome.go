package act

import (
	"context"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

const (
	// maxWriteDelay is how long after a write GitHub may still carry it out. GitHub
	// abandons a request after ten seconds.
	maxWriteDelay = 15 * time.Second

	// While an outcome is unknown, the delay between checks doubles from maxWriteDelay
	// to maxCheckDelay. At that pace, maxChecks take about three days.
	maxCheckDelay = 10 * time.Minute
	maxChecks     = 440
)

// A finding is what pager found out about an action whose outcome was unknown. The values are stored data.
type finding string

const (
	foundDone     finding = "done"
	foundNotDone  finding = "not done"
	foundTooEarly finding = "not done so far" // GitHub may still carry out the last write
	foundNoAnswer finding = "no answer"
)

// itemChanged wakes a run that is waiting for its next check. Its key is the item's id.
var itemChanged = flow.NewEvent[struct{}]("item.changed")

// Recheck wakes the runs that wait for news of an item: one whose outcome is unknown, and
// that of Merge when green.
func (a *Actor) Recheck(tx *store.Tx, id item.ID) error {
	return itemChanged.EmitIn(a.Engine, tx, string(id), struct{}{})
}

// An outcomeReport is the second half of every action's run, after the calls to GitHub
// have ended. It reports one of three outcomes:
//
//   - Done: the calls succeeded, or a webhook or a read shows their effect.
//   - Not done: no write went out, GitHub refused it, or a read shows that it had no effect.
//   - Unknown: a write went out and got no clear answer. This is corrected later.
//
// The names and the order of its steps are stored data.
type outcomeReport struct {
	run        actionRun
	ending     item.Ending // what [actionSpec.perform] returned
	performErr error       // likewise

	// summary is the latest report as the audit log words it, such as "not done: it has
	// conflicts". It is what the steps store, so the result is read back from its prefix.
	summary  string
	notified bool // no further notice is needed
}

// complete reports the outcome, corrects it if it is unknown, and notifies the person of
// a failure. It returns the final summary.
func (o *outcomeReport) complete(ctx context.Context) (string, error) {
	if err := o.reportFromRecords(ctx); err != nil {
		return "", err
	}
	if retry.IsUnknown(o.summary) {
		if err := o.resolveUnknown(ctx); err != nil {
			return "", err
		}
	}
	if retry.WasReported(o.summary) { // not done, or still unknown
		if err := o.notifyOnce(ctx); err != nil {
			return "", err
		}
	}
	return o.summary, nil
}

// reportFromRecords makes the first report, from what pager knows without asking GitHub.
func (o *outcomeReport) reportFromRecords(ctx context.Context) (err error) {
	o.summary, err = flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		state, err := o.run.readState(tx)
		if err != nil {
			return "", err
		}
		switch {
		case o.performErr == nil, state.isDone:
			return o.save(tx, state, item.ResultDone)
		case state.action.Sent:
			return o.save(tx, state, item.ResultUnknown)
		default:
			return o.save(tx, state, item.ResultNotDone)
		}
	})
	return err
}

// resolveUnknown checks what became of the action until that is known, or until it has
// used up its checks.
func (o *outcomeReport) resolveUnknown(ctx context.Context) error {
	for checks := 1; checks <= maxChecks; checks++ {
		found, err := flow.Step(ctx, "find out", o.run.checkOutcome)
		if err != nil {
			return err
		}
		if found == foundNoAnswer {
			// This may go on for days, so tell the person now.
			err = o.notifyOnce(ctx)
		} else {
			err = o.correct(ctx, found)
		}
		if err != nil || !retry.IsUnknown(o.summary) {
			return err
		}
		delay := backoff.Delay(maxWriteDelay, maxCheckDelay, checks)
		itemChanged.Wait(ctx, "wait for news", string(o.run.item.ID), delay)
	}
	return nil
}

// checkOutcome asks GitHub what became of the action, unless a webhook has already told.
func (r actionRun) checkOutcome(ctx context.Context) (finding, error) {
	state, err := r.loadState()
	if err != nil {
		return "", err
	}
	if state.isDone {
		return foundDone, nil
	}
	if !r.hasToken() {
		return foundNoAnswer, nil // with the shared token, GitHub would answer about another account
	}

	askedAt := time.Now()
	done, err := r.withAction(state.action).askGitHub(ctx)
	switch {
	case err != nil:
		return foundNoAnswer, ctx.Err() // the step fails only if it was interrupted
	case done:
		return foundDone, nil
	case askedAt.Sub(state.action.Unanswered) < maxWriteDelay:
		return foundTooEarly, nil
	default:
		return foundNotDone, nil
	}
}

func (r actionRun) askGitHub(ctx context.Context) (done bool, err error) {
	gh, err := r.connect(ctx, r.item.Repo)
	if err != nil {
		return false, err
	}
	return r.spec.isDoneOnGitHub(r, ctx, gh)
}

// correct reports the outcome again, after a check that GitHub answered.
func (o *outcomeReport) correct(ctx context.Context, found finding) (err error) {
	o.summary, err = flow.Transact(ctx, "correct the report", func(tx *store.Tx) (string, error) {
		state, err := o.run.readState(tx)
		if err != nil {
			return "", err
		}
		switch found {
		case foundDone:
			return o.save(tx, state, item.ResultDone)
		case foundNotDone:
			return o.save(tx, state, item.ResultNotDone)
		default:
			return o.save(tx, state, item.ResultUnknown)
		}
	})
	return err
}

// save puts a result on the card and in the audit log, and returns the log's summary.
func (o *outcomeReport) save(tx *store.Tx, state storedState, result item.Result) (string, error) {
	ending := o.ending
	ending.Result = result
	if result != item.ResultDone {
		ending.Reason = failureReason(o.performErr, state.action)
	}
	if o.performErr != nil && o.run.item.Dependency != nil {
		// Some of the update's pull requests may have been merged before the failure.
		ending.Tally = o.run.mergedTally(state.item)
	}
	if o.performErr != nil && o.run.action.Button == item.Spam {
		ending.Tally = state.action.Progress
	}
	return o.run.actor.Outcomes.Report(tx, o.run.item, state.action, ending)
}

// notifyOnce tells whoever confirmed the action that pager has given up on it.
func (o *outcomeReport) notifyOnce(ctx context.Context) error {
	if o.notified {
		return nil
	}
	o.notified = true
	result := item.ResultNotDone
	if retry.IsUnknown(o.summary) {
		result = item.ResultUnknown
	}
	_, err := flow.Transact(ctx, "tell who confirmed", func(tx *store.Tx) (bool, error) {
		state, err := o.run.readState(tx)
		if err != nil {
			return false, err
		}
		ending := item.Ending{Result: result, Reason: failureReason(o.performErr, state.action)}
		return o.run.actor.Outcomes.NotifyIfDelayed(tx, o.run.item, ending)
	})
	return err
}
