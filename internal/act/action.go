package act

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// An action is the flow behind one button. It returns anything that there is to
// say about its success beyond the usual.
type action struct {
	button item.Button
	flow   string
	do     func(work, context.Context) (detail string, err error)
}

func actions() []action {
	return []action{
		{item.Close, "close", work.close},
		{item.Post, "comment", work.comment},
		{item.Approve, "approve", work.approve},
		{item.Merge, "merge", work.merge},
		{item.MergeGreen, "merge-green", work.mergeGreen},
		{item.Allow, "allow-run", work.allow},
		{item.Rerun, "rerun", work.rerun},
		{item.Deploy, "deploy", work.decide},
		{item.Reject, "reject", work.decide},
		{item.Dismiss, "dismiss", work.dismiss},
	}
}

// work is one action on one item, which is as its card showed it at the press.
type work struct {
	*Actor
	item.Item
}

// actionTries, with waits that double from a second, nearly fill [item.Lapse].
const actionTries = 10

func (a *Actor) defineActions() error {
	a.actions = map[item.Button]*flow.Flow[item.Item, string]{}
	for _, act := range actions() {
		f, err := flow.Define(a.Engine, flow.Spec[item.Item]{
			Name: act.flow, Policy: flow.Doubling, Tries: actionTries,
			Key: func(it item.Item) string { return string(it.ID) },
			OnStop: func(ctx context.Context, it item.Item, stop flow.Stop) error {
				if it.Action.Button == item.MergeGreen {
					work{a, it}.recount(ctx, stop.Step)
				}
				_, err := work{a, it}.report(ctx, "", errStopped)
				return err
			},
		}, func(ctx context.Context, it item.Item) (string, error) {
			detail, err := act.do(work{a, it}, ctx)
			return work{a, it}.report(ctx, detail, err)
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
	if err := a.Records.Audit(tx, it, *it.Action, "under way"); err != nil {
		return err
	}
	if it.Action.Button.IsJob() {
		return a.Control.StartJob(tx, it)
	}
	_, err := a.actions[it.Action.Button].StartIn(tx, it)
	return err
}

var errStopped = errors.New("it was stopped")

// report puts the outcome on the card and in the audit log. The run has then
// done its job, even if GitHub refused.
func (w work) report(ctx context.Context, detail string, failure error) (string, error) {
	outcome := item.Outcome{Action: *w.Action, OK: failure == nil, Detail: detail}
	if failure != nil {
		outcome.Detail = retry.Reason(failure)
	}
	return flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		outcome := outcome
		err := w.Records.Change(tx, w.ID, records.RankPressed, func(rec *records.Record) {
			if errors.Is(failure, errStopped) && rec.Action != nil && rec.Action.Progress != "" {
				outcome.Detail += ": " + rec.Action.Progress
			}
			rec.Item = rec.Finish(outcome, time.Now())
		})
		result := cmp.Or(outcome.Detail, "done")
		if !outcome.OK {
			result = "not done: " + result
		}
		return result, errors.Join(err, w.Records.Audit(tx, w.Item, *w.Action, result))
	})
}
