package control

import (
	"context"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// StartJob has an item's Draft or Fix dispatched.
func (c *Control) StartJob(tx *store.Tx, it item.Item) error {
	_, err := c.jobs.StartIn(tx, it)
	return err
}

// StopJob stops a job that is waiting to be dispatched.
func (c *Control) StopJob(tx *store.Tx, id item.ID) error {
	_, err := c.jobs.StopIn(tx, string(id))
	return err
}

// jobAnswered wakes the run of a job whose dispatch got no answer from GitHub.
var jobAnswered = flow.NewEvent[struct{}]("job.answered")

// noteAnswer tells a job's run, if it is still under way, that the job has answered.
func (c *Control) noteAnswer(tx *store.Tx, id item.ID) error {
	waits, err := c.jobs.UnderWay(tx, string(id))
	if err != nil || !waits {
		return err
	}
	return jobAnswered.EmitIn(c.Engine, tx, string(id), struct{}{})
}

// job leaves the item waiting for the answer, unless the dispatch was refused.
func (c *Control) job(ctx context.Context, it item.Item) (string, error) {
	result, failure := c.dispatchJob(ctx, it)
	line, err := flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		switch {
		case failure != nil:
			return c.giveUpJob(tx, it, item.BecauseOf(retry.Reason(failure)))
		case result == maybeSent:
			return c.reportMaybeSent(tx, it)
		default:
			return c.audit(tx, it, item.Ending{Result: item.ResultSent})
		}
	})
	if err != nil || !retry.IsUnknown(line) {
		return retry.Result(line, err)
	}
	if _, answered := jobAnswered.Wait(ctx, "wait for the answer", string(it.ID), item.JobTimeout); !answered {
		return retry.Result(line, nil)
	}
	return flow.Transact(ctx, "correct the report", func(tx *store.Tx) (string, error) {
		return c.audit(tx, it, item.Ending{Result: item.ResultSent})
	})
}

func (c *Control) dispatchJob(ctx context.Context, it item.Item) (string, error) {
	lapse := it.Dialogue.Action.At.Add(item.ActionTimeout)
	repo, err := c.privateRepo(ctx, lapse, func(waiting item.Reason) error { return c.Records.NoteWait(it.ID, it.Dialogue.Action.At, waiting) })
	if err != nil {
		return "", err
	}
	// The job finds its repository by name, which must not be one that another has taken.
	if flow.Patched(ctx, "read the item's repository") {
		it.Repo, err = flow.Step(ctx, "read the item's repository", func(ctx context.Context) (item.Repo, error) {
			present, err := c.GitHub.CurrentRepo(ctx, it.Repo)
			return present, retry.ClassifyUntil(err, lapse)
		}, flow.Tries(4))
		if err != nil {
			return "", err
		}
	}
	if it.Dialogue.Action.Button == item.Draft {
		return dispatch(ctx, c, repo, "pager-draft", c.draftPayload(it), lapse)
	}
	return dispatch(ctx, c, repo, "pager-fix", c.fixPayload(it), lapse)
}

func (c *Control) reportMaybeSent(tx *store.Tx, it item.Item) (string, error) {
	err := c.Records.Modify(tx, it.ID, records.PriorityPress, func(rec *records.Record) {
		rec.Item = rec.ChangeAction(it.Dialogue.Action.At, func(a *item.Action) { a.Unanswered = time.Now().UTC() })
	})
	if err != nil {
		return "", err
	}
	return c.audit(tx, it, item.Ending{Result: item.ResultUnknown, Reason: item.Because(item.ReasonMaybeDispatched)})
}

// giveUpJob ends a job that was not dispatched, and tells whoever pressed if they
// have had to wait for that.
func (c *Control) giveUpJob(tx *store.Tx, it item.Item, reason item.Reason) (string, error) {
	rec, err := c.Records.Get(tx, it.ID)
	if err != nil {
		return "", err
	}
	if action := rec.ActionAt(it.Dialogue.Action.At); action != nil && action.WasDelayed(time.Now()) {
		notice := card.ActionFailed(item.Item{}, item.Outcome{Action: *action, Ending: item.Ending{Result: item.ResultNotDone}})
		if err := c.tell(tx, note{Item: it.ID, Text: notice, Sound: true}); err != nil {
			return "", err
		}
	}
	return c.endJob(tx, it, reason)
}

// jobStopped brings the buttons back if the job had not been dispatched.
func (c *Control) jobStopped(ctx context.Context, it item.Item, stop flow.Stop) error {
	if stop.Step != checkStep {
		return nil // its answer may still come
	}
	_, err := flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) { return c.endJob(tx, it, item.Because(item.ReasonStopped)) })
	return err
}

func (c *Control) endJob(tx *store.Tx, it item.Item, reason item.Reason) (string, error) {
	ending := item.Ending{Result: item.ResultNotDone, Reason: reason}
	err := c.Records.Modify(tx, it.ID, records.PriorityPress, func(rec *records.Record) {
		rec.Item = rec.WithOutcome(*it.Dialogue.Action, ending, time.Now())
	})
	if err != nil {
		return "", err
	}
	return c.audit(tx, it, ending)
}

// audit logs how a job's dispatch ended, and returns the same in words, for its run.
func (c *Control) audit(tx *store.Tx, it item.Item, ending item.Ending) (string, error) {
	return card.AuditOutcome(ending, nil), c.Records.Audit(tx, it, *it.Dialogue.Action, ending)
}
