package control

import (
	"context"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// defineJobFlow defines the flow "job". A run's input is the item at the press, and its
// result is the summary in the audit log. Both are stored data, as are the steps' names.
func (c *Control) defineJobFlow() (err error) {
	spec := flow.Spec[item.Item]{
		Name:   "job",
		Key:    func(it item.Item) string { return string(it.ID) },
		Policy: flow.Doubling,
		Tries:  9,
		OnStop: c.onJobStop,
	}
	c.jobFlow, err = flow.Define(c.Engine, spec, c.runJob)
	return err
}

// StartJob has an item's action, which is Draft or Fix, dispatched to the control repository.
func (c *Control) StartJob(tx *store.Tx, it item.Item) error {
	_, err := c.jobFlow.StartIn(tx, it)
	return err
}

// StopJob stops an item's job, if it is still waiting to be dispatched.
func (c *Control) StopJob(tx *store.Tx, id item.ID) error {
	_, err := c.jobFlow.StopIn(tx, string(id))
	return err
}

// jobAnswered wakes a run that does not know whether its dispatch arrived. Its key is the item's id.
var jobAnswered = flow.NewEvent[struct{}]("job.answered")

// wakeJob tells the run of an item's job, if that is still under way, that the job has answered.
func (c *Control) wakeJob(tx *store.Tx, id item.ID) error {
	underWay, err := c.jobFlow.UnderWay(tx, string(id))
	if err != nil || !underWay {
		return err
	}
	return jobAnswered.EmitIn(c.Engine, tx, string(id), struct{}{})
}

// runJob is the flow "job". It ends once the job is known to be dispatched. The card goes
// on waiting, until a request brings the job's answer or [item.JobTimeout] has passed.
func (c *Control) runJob(ctx context.Context, it item.Item) (string, error) {
	result, dispatchErr := c.dispatchJob(ctx, it)
	summary, err := flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		switch {
		case dispatchErr != nil:
			return c.reportNotDispatched(tx, it, dispatchErr)
		case result == maybeDispatched:
			return c.reportMaybeDispatched(tx, it)
		default:
			return c.reportDispatched(tx, it)
		}
	})
	if err != nil || !retry.IsUnknown(summary) {
		return retry.Result(summary, err)
	}

	// Only an answer from the job can show that the dispatch arrived.
	_, answered := jobAnswered.Wait(ctx, "wait for the answer", string(it.ID), item.JobTimeout)
	if !answered {
		return retry.Result(summary, nil)
	}
	return flow.Transact(ctx, "correct the report", func(tx *store.Tx) (string, error) {
		return c.reportDispatched(tx, it)
	})
}

func (c *Control) dispatchJob(ctx context.Context, it item.Item) (dispatchResult, error) {
	action := *it.Dialogue.Action
	deadline := action.At.Add(item.ActionTimeout)
	showWait := func(reason item.Reason) error { return c.Records.SetActionWait(it.ID, action.At, reason) }
	controlRepo, err := c.readControlRepo(ctx, deadline, showWait)
	if err != nil {
		return "", err
	}
	// The job finds the item's repository by name. After a rename, the stored name may
	// belong to another repository, so read the present one.
	if flow.Patched(ctx, "read the item's repository") {
		it.Repo, err = flow.Step(ctx, "read the item's repository", func(ctx context.Context) (item.Repo, error) {
			current, err := c.GitHub.CurrentRepo(ctx, it.Repo)
			return current, retry.ClassifyUntil(err, deadline)
		}, flow.Tries(4))
		if err != nil {
			return "", err
		}
	}
	if action.Button == item.Draft {
		return dispatch(ctx, c, controlRepo, "pager-draft", c.newDraftPayload(it), deadline)
	}
	return dispatch(ctx, c, controlRepo, "pager-fix", c.newFixPayload(it), deadline)
}

func (c *Control) reportDispatched(tx *store.Tx, it item.Item) (string, error) {
	return c.Outcomes.Audit(tx, it, *it.Dialogue.Action, item.Ending{Result: item.ResultSent})
}

// reportMaybeDispatched leaves the card waiting for the job, but has it say that the
// dispatch got no answer.
func (c *Control) reportMaybeDispatched(tx *store.Tx, it item.Item) (string, error) {
	action := *it.Dialogue.Action
	err := c.Records.Modify(tx, it.ID, records.PriorityPress, func(rec *records.Record) {
		rec.Item = rec.ChangeAction(action.At, func(stored *item.Action) { stored.Unanswered = time.Now().UTC() })
	})
	if err != nil {
		return "", err
	}
	ending := item.Ending{Result: item.ResultUnknown, Reason: item.Because(item.ReasonMaybeDispatched)}
	return c.Outcomes.Audit(tx, it, action, ending)
}

// reportNotDispatched ends the job as not done.
func (c *Control) reportNotDispatched(tx *store.Tx, it item.Item, dispatchErr error) (string, error) {
	ending := item.Ending{Result: item.ResultNotDone, Reason: item.BecauseOf(retry.Reason(dispatchErr))}
	if _, err := c.Outcomes.NotifyIfDelayed(tx, it, ending); err != nil {
		return "", err
	}
	return c.Outcomes.Report(tx, it, *it.Dialogue.Action, ending)
}

// onJobStop ends a job as not done, if it was stopped before anything could be dispatched.
func (c *Control) onJobStop(ctx context.Context, it item.Item, stop flow.Stop) error {
	if stop.Step != checkRepoStep {
		return nil // the job's answer may still come
	}
	ending := item.Ending{Result: item.ResultNotDone, Reason: item.Because(item.ReasonStopped)}
	_, err := flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		return c.Outcomes.Report(tx, it, *it.Dialogue.Action, ending)
	})
	return err
}
