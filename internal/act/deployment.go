package act

import (
	"context"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// reviewKeyLength is how much of the action's key goes into the review's comment. It is
// short because people read that comment.
const reviewKeyLength = 12

// reviewDeployment is the action of both Deploy and Reject.
func (r actionRun) reviewDeployment(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, r.nonIdempotentStep(ctx, "decide", actionRun.tryReviewDeployment)
}

func (r actionRun) tryReviewDeployment(ctx context.Context, gh repoClient) error {
	shown := *r.item.Deployment
	run, err := gh.Run(ctx, gh.repo, shown.Run.ID)
	if err != nil {
		return err
	}
	pending, err := gh.PendingDeployment(ctx, gh.repo, shown)
	if err != nil {
		return err
	}
	if pending == nil {
		// The wait is over, and pager does not know how it ended.
		if err := r.endDeploymentWait(gh, item.DeploymentEvent{}); err != nil {
			return err
		}
		return refuse(item.ReasonReviewOver)
	}
	if run.Attempt != shown.Wait.Attempt {
		return refuse(item.ReasonChanged)
	}
	if !pending.CanApprove {
		return refuse(item.ReasonNotAReviewer)
	}

	review := r.review()
	err = r.write(func() error {
		return gh.ReviewDeployment(ctx, gh.repo, shown.Run.ID, *pending, review.State, r.reviewKey())
	})
	if err != nil {
		return err
	}
	return r.endDeploymentWait(gh, review)
}

// review returns the review that the pressed button stands for.
func (r actionRun) review() item.DeploymentEvent {
	review := item.DeploymentEvent{Certain: true, State: "approved", By: r.login()}
	if r.action.Button == item.Reject {
		review.State = "rejected"
	}
	return review
}

// reviewKey returns the text by which pager finds its own review on GitHub.
func (r actionRun) reviewKey() string {
	return r.action.Key[:min(len(r.action.Key), reviewKeyLength)]
}

// endDeploymentWait stores that the wait which the card showed has ended.
func (r actionRun) endDeploymentWait(gh repoClient, end item.DeploymentEvent) error {
	deployment := *r.item.Deployment
	end.Attempt = deployment.Wait.Attempt
	end.At = deployment.Wait.At
	deployment.End = end
	facts := item.Facts{Deployment: &deployment}
	return r.applySignals(item.Signal{Kind: r.item.Kind, Repo: gh.repo, Facts: facts, FromAPI: true})
}

func (r actionRun) isReviewedInRecords(_ *store.Tx, current item.Item) (bool, error) {
	stored, known := current.Deployment.Decided()
	ours := r.review()
	return known && stored.State == ours.State && strings.EqualFold(stored.By, ours.By), nil
}

func (r actionRun) isReviewedOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	if r.action.Key == "" {
		return false, errNoKey
	}
	reviewed, err := gh.DeploymentReviewed(ctx, gh.repo, r.item.Deployment.Run.ID, r.reviewKey())
	if err != nil || !reviewed {
		return false, err
	}
	return true, r.endDeploymentWait(gh, r.review())
}
