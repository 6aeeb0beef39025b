package act

import (
	"context"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// decide approves or rejects a deployment.
func (w work) decide(ctx context.Context) (string, error) {
	return "", w.doOnce(ctx, "decide", work.tryDecide)
}

func (w work) tryDecide(ctx context.Context, gh line) error {
	d := *w.Deployment
	run, err := gh.Run(ctx, gh.repo, d.Run.ID)
	if err != nil {
		return err
	}
	gate, err := gh.Gate(ctx, gh.repo, d)
	switch {
	case err != nil:
		return err
	case gate == nil:
		if err := w.learnEnd(gh, item.DeploymentEvent{}); err != nil {
			return err
		}
		return refusal("it is no longer waiting for a review")
	case run.Attempt != d.Wait.Attempt:
		return errChanged
	case !gate.MayDecide:
		return refusal("GitHub does not let them review it: they are not among its reviewers, or it is their own")
	}
	err = w.write(func() error { return gh.Decide(ctx, gh.repo, d.Run.ID, *gate, w.decision().State, w.decisionKey()) })
	if err != nil {
		return err
	}
	return w.learnEnd(gh, w.decision())
}

func (w work) decision() item.DeploymentEvent {
	decision := item.DeploymentEvent{Certain: true, State: "approved", By: w.login()}
	if w.Action.Button == item.Reject {
		decision.State = "rejected"
	}
	return decision
}

// decisionKey is short, since people read it in the decision's comment.
func (w work) decisionKey() string { return w.Action.Key[:min(len(w.Action.Key), 12)] }

// learnEnd takes in the end of the wait that the card showed.
func (w work) learnEnd(gh line, end item.DeploymentEvent) error {
	d := *w.Deployment
	end.Attempt, end.At = d.Wait.Attempt, d.Wait.At
	d.End = end
	return w.learn(item.Signal{Kind: w.Kind, Repo: gh.repo, Facts: item.Facts{Deployment: &d}, FromAPI: true})
}

func (w work) decisionRecorded(_ *store.Tx, now item.Item) (bool, error) {
	made, known := now.Deployment.Decided()
	ours := w.decision()
	return known && made.State == ours.State && strings.EqualFold(made.By, ours.By), nil
}

func (w work) decisionOnGitHub(ctx context.Context, gh line) (bool, error) {
	if w.Action.Key == "" {
		return false, errNoKey
	}
	decided, err := gh.Decided(ctx, gh.repo, w.Deployment.Run.ID, w.decisionKey())
	if err != nil || !decided {
		return false, err
	}
	return true, w.learnEnd(gh, w.decision())
}
