package github

import (
	"context"
	"time"

	"github.com/pager/pager/item"
)

// Evidence reads what an item lacks of its evidence: see [item.Item.WantsEvidence]. For
// what cannot be read it returns evidence that is empty, together with the error. The item
// then stops wanting it, but another call tries again.
func (c *Client) Evidence(ctx context.Context, it item.Item) ([]item.Signal, error) {
	signal := item.Signal{Kind: it.Kind, Repo: it.Repo, FromAPI: true}
	var readErr error
	switch {
	case it.Workflow != nil && lacksLog(it):
		var log item.LogExcerpt
		log, readErr = c.logExcerpt(ctx, it.Repo, it.Workflow.Red)
		signal.Workflow = it.Workflow.WithLog(log)
	case it.Kind == item.KindPull && (lacksLog(it) || lacksWorkflowChanges(it.Thread)):
		signal.Thread = &item.Thread{Number: it.Thread.Number}
		signal.Thread.Pull, readErr = c.pullEvidence(ctx, it)
	case it.Deployment != nil && it.Deployment.Waits() && it.Deployment.Shipment.Previous == "":
		deployment := *it.Deployment
		deployment.Shipment, readErr = c.shipment(ctx, it.Repo, deployment)
		signal.Deployment = &deployment
	default:
		return nil, nil
	}
	signals, err := c.withCurrentRepos(ctx, []item.Signal{signal})
	return signals, preferRetryable(readErr, err)
}

func lacksLog(it item.Item) bool {
	log, _ := it.FailureLog()
	return it.FailedAttempt() != item.Attempt{} && len(log.Lines) == 0
}

func lacksWorkflowChanges(t *item.Thread) bool {
	changes, known := t.HeadWorkflows()
	return len(t.HeldRuns()) > 0 && (!known || changes.Partial)
}

func (c *Client) pullEvidence(ctx context.Context, it item.Item) (pull item.Pull, err error) {
	var filesErr, logErr error
	if lacksWorkflowChanges(it.Thread) {
		var diff item.Changes
		diff, filesErr = c.Diff(ctx, it.Repo, it.Thread.Number, it.Thread.Refs)
		pull.Workflows = diff.WorkflowChanges(readStamp(), it.Thread.Refs)
	}
	if lacksLog(it) {
		attempt := it.FailedAttempt()
		pull.Log, logErr = c.logExcerpt(ctx, it.Repo, item.Run{ID: attempt.Run, Attempt: attempt.Number})
	}
	return pull, preferRetryable(filesErr, logErr)
}

// readStamp returns the stamp of what GitHub is about to be asked.
func readStamp() item.Stamp {
	now := time.Now().UTC()
	return item.Stamp{At: now, Seq: item.SeqRead(now)}
}
