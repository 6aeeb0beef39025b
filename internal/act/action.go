package act

import (
	"context"
	"fmt"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// An action is the flow behind one button.
type action struct {
	button item.Button
	flow   string
	// do carries it out. After a success the ending may have more to say than "done".
	do func(work, context.Context) (item.Ending, error)
	// isRecorded reports whether pager's own records show that it has happened.
	isRecorded func(w work, tx *store.Tx, now item.Item) (bool, error)
	// isOnGitHub asks GitHub the same, and changes nothing there.
	isOnGitHub func(work, context.Context, line) (bool, error)
}

func actions() []action {
	return []action{
		{item.Close, "close", work.close, work.closeRecorded, work.closeOnGitHub},
		{item.Post, "comment", work.comment, work.commentRecorded, work.commentOnGitHub},
		{item.Approve, "approve", work.approve, work.approvalRecorded, work.approvalOnGitHub},
		{item.Merge, "merge", work.merge, work.mergeRecorded, work.mergeOnGitHub},
		{item.MergeGreen, "merge-green", work.mergeGreen, work.updateRecorded, work.updateOnGitHub},
		{item.Allow, "allow-run", work.allow, work.allowRecorded, work.allowOnGitHub},
		{item.Rerun, "rerun", work.rerun, work.rerunRecorded, work.rerunOnGitHub},
		{item.Deploy, "deploy", work.decide, work.decisionRecorded, work.decisionOnGitHub},
		{item.Reject, "reject", work.decide, work.decisionRecorded, work.decisionOnGitHub},
		{item.Dismiss, "dismiss", work.dismiss, work.dismissalRecorded, work.dismissalOnGitHub},
	}
}

// work is one action on one item, which is as its card showed it at the press.
type work struct {
	*Actor
	item.Item
	action action
}

func (a *Actor) defineActions() error {
	a.actions = map[item.Button]*flow.Flow[item.Item, string]{}
	for _, act := range actions() {
		f, err := flow.Define(a.Engine, flow.Spec[item.Item]{
			Name: act.flow, Policy: flow.Doubling, Tries: actionTries,
			Key: func(it item.Item) string { return string(it.ID) },
			OnStop: func(ctx context.Context, it item.Item, _ flow.Stop) error {
				_, err := work{a, it, act}.conclude(ctx, ending{err: refuse(item.ReasonStopped), stopped: true})
				return err
			},
		}, func(ctx context.Context, it item.Item) (string, error) {
			return work{a, it, act}.run(ctx)
		})
		if err != nil {
			return err
		}
		a.actions[act.button] = f
	}
	return nil
}

// start begins an item's action in the write that accepts its press.
func (a *Actor) start(tx *store.Tx, it item.Item) error {
	if err := a.Records.Audit(tx, it, *it.Dialogue.Action, item.Ending{Result: item.ResultUnderWay}); err != nil {
		return err
	}
	if it.Dialogue.Action.Button.IsJob() {
		return a.Control.StartJob(tx, it.ForRun())
	}
	f, found := a.actions[it.Dialogue.Action.Button]
	if !found {
		return fmt.Errorf("the button %q has no action", it.Dialogue.Action.Button)
	}
	_, err := f.StartIn(tx, it.ForRun())
	return err
}

// stop stops an item's action in the write that accepts Stop or Cancel.
func (a *Actor) stop(tx *store.Tx, it item.Item) error {
	if it.Dialogue.Action.Button.IsJob() {
		return a.Control.StopJob(tx, it.ID)
	}
	_, err := a.actions[it.Dialogue.Action.Button].StopIn(tx, string(it.ID))
	return err
}
