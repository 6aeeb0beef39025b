package act

import (
	"context"
	"fmt"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// An actionRun is one flow run that carries out one confirmed action.
type actionRun struct {
	actor *Actor
	spec  actionSpec
	// item is the item as its card showed it at the press, so it is what the person
	// agreed to. It has none of the item's text; see [item.Item.ForRun].
	item item.Item
	// action is who pressed what, and when. It comes from the run's input, but inside
	// [actionRun.nonIdempotentStep] and the spec's two checks it is the stored action,
	// which also has a comment's text and says whether a write has gone out.
	action item.Action
}

// defineActionFlows defines one flow for each row of [actions]. A run's input is the item
// at the press, and its result is the summary in the audit log. Both are stored data.
func (a *Actor) defineActionFlows() error {
	a.actionFlows = map[item.Button]*flow.Flow[item.Item, string]{}
	for _, spec := range actions() {
		newRun := func(it item.Item) actionRun {
			return actionRun{actor: a, spec: spec, item: it, action: *it.Dialogue.Action}
		}
		flowSpec := flow.Spec[item.Item]{
			Name:   spec.flowName,
			Key:    func(it item.Item) string { return string(it.ID) },
			Policy: flow.Doubling,
			Tries:  actionTries,
			OnStop: func(ctx context.Context, it item.Item, _ flow.Stop) error {
				return newRun(it).onStop(ctx)
			},
		}
		actionFlow, err := flow.Define(a.Engine, flowSpec, func(ctx context.Context, it item.Item) (string, error) {
			return newRun(it).run(ctx)
		})
		if err != nil {
			return err
		}
		a.actionFlows[spec.button] = actionFlow
	}
	return nil
}

// startAction starts the run of an item's action, in the transaction that accepts the press.
func (a *Actor) startAction(tx *store.Tx, it item.Item, action item.Action) error {
	it.Dialogue.Action = &action // where the run's input has it, also for Merge when green
	if err := a.Records.Audit(tx, it, action, item.Ending{Result: item.ResultUnderWay}); err != nil {
		return err
	}
	if action.Button.IsJob() {
		return a.Control.StartJob(tx, it.ForRun())
	}
	actionFlow, found := a.actionFlows[action.Button]
	if !found {
		return fmt.Errorf("the button %q has no action", action.Button)
	}
	_, err := actionFlow.StartIn(tx, it.ForRun())
	return err
}

// stopAction stops the run of an item's action, in the transaction that accepts Stop or Cancel.
func (a *Actor) stopAction(tx *store.Tx, id item.ID, button item.Button) error {
	if button.IsJob() {
		return a.Control.StopJob(tx, id)
	}
	_, err := a.actionFlows[button].StopIn(tx, string(id))
	return err
}

// run is the flow's function. The run succeeds only if the action was done.
func (r actionRun) run(ctx context.Context) (string, error) {
	ending, err := r.spec.perform(r, ctx)
	report := outcomeReport{run: r, ending: ending, performErr: err}
	return retry.Result(report.complete(ctx))
}

// onStop reports the outcome of a run that was stopped. A call may have been under way,
// so the action may be done all the same.
func (r actionRun) onStop(ctx context.Context) error {
	report := outcomeReport{
		run:        r,
		performErr: refuse(item.ReasonStopped),
		notified:   true, // whoever stopped it needs no notice
	}
	_, err := report.complete(ctx)
	return err
}

// login returns the GitHub login of whoever confirmed the action, or "".
func (r actionRun) login() string { return r.actor.githubLogin(r.action.By.ID) }

// hasToken reports whether whoever confirmed the action still has a token for it.
func (r actionRun) hasToken() bool { return r.actor.hasTokenFor(r.action.By.ID, r.action.Button) }
