package act

import (
	"context"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// decide approves or rejects a deployment.
func (w work) decide(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, w.doOnce(ctx, "decide", work.tryDecide)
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
		return refuse(item.ReasonReviewOver)
	case run.Attempt != d.Wait.Attempt:
		return refuse(item.ReasonChanged)
	case !gate.MayDecide:
		return refuse(item.ReasonNotAReviewer)
	}
	err = w.write(func() error { return gh.Decide(ctx, gh.repo, d.Run.ID, *gate, w.decision().State, w.decisionKey()) })
	if err != nil {
		return err
	}
	return w.learnEnd(gh, w.decision())
}

func (w work) decision() item.DeploymentEvent {
	decision := item.DeploymentEvent{Certain: true, State: "approved", By: w.login()}
	if w.Dialogue.Action.Button == item.Reject {
		decision.State = "rejected"
	}
	return decision
}

// decisionKey is short, since people read it in the decision's comment.
func (w work) decisionKey() string {
	return w.Dialogue.Action.Key[:min(len(w.Dialogue.Action.Key), 12)]
}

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
	if w.Dialogue.Action.Key == "" {
		return false, errNoKey
	}
	decided, err := gh.Decided(ctx, gh.repo, w.Deployment.Run.ID, w.decisionKey())
	if err != nil || !decided {
		return false, err
	}
	return true, w.learnEnd(gh, w.decision())
}
