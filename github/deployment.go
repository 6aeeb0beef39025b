package github

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// deploymentFields are the payload's fields for the two events that tell of a
// waiting deployment: deployment_review for Apps, deployment_status for hooks.
type deploymentFields struct {
	Environment string    `json:"environment"`
	Since       timestamp `json:"since"`
	Approver    user      `json:"approver"`
	JobRuns     []struct {
		Environment string    `json:"environment"`
		Updated     timestamp `json:"updated_at"`
	} `json:"workflow_job_runs"`
	Reviewers  []reviewer       `json:"reviewers"`
	Deployment deployment       `json:"deployment"`
	Status     deploymentStatus `json:"deployment_status"`
}

// A reviewer is a user or a team that may decide on a deployment.
type reviewer struct {
	Reviewer struct{ Login, Slug string }
}

// reviewerNames returns logins, and teams as org/slug.
func reviewerNames(repo item.Repo, reviewers []reviewer) (names []string) {
	owner, _, _ := strings.Cut(repo.Name, "/")
	for _, r := range reviewers {
		names = append(names, cmp.Or(r.Reviewer.Login, owner+"/"+r.Reviewer.Slug))
	}
	return names
}

// deploymentSignal tells that a deployment began to wait, or that its wait ended. One of
// the two events is zero.
func (p *payload) deploymentSignal(environment string, wait, end item.DeploymentEvent) item.Signal {
	return item.Signal{Kind: item.KindDeployment, Repo: p.Repository.repo(), Facts: item.Facts{Deployment: &item.Deployment{
		Environment: truncate.Runes(environment, 255), Branch: truncate.Runes(p.Run.Branch, 255),
		Run: p.Run.item(), Wait: wait, End: end, Reviewers: reviewerNames(p.Repository.repo(), p.Reviewers),
	}}}
}

func (p *payload) deploymentReviewSignals() []item.Signal {
	var none item.DeploymentEvent
	review := item.DeploymentEvent{Attempt: p.Run.item().Attempt, At: cmp.Or(p.Since, p.Run.Updated).Time, Certain: true}
	if p.Action == "requested" {
		return []item.Signal{p.deploymentSignal(p.Environment, review, none)}
	}
	review.State = p.Action
	review.By = cmp.Or(p.Approver.Login, p.Sender.Login)
	var signals []item.Signal
	for _, job := range p.JobRuns {
		review.At = newest(p.Since, job.Updated)
		signals = append(signals, p.deploymentSignal(job.Environment, none, review))
	}
	if p.Environment != "" {
		signals = append(signals, p.deploymentSignal(p.Environment, none, review))
	}
	return signals
}

// deploymentStatusSignals tells how a deployment went and, for one by Actions, whether it waits.
func (p *payload) deploymentStatusSignals() []item.Signal {
	signals := p.deploymentResultSignals()
	if p.Run.ID == 0 {
		return signals
	}
	var none item.DeploymentEvent
	event := item.DeploymentEvent{Attempt: p.Run.item().Attempt, At: p.Status.Created.Time}
	if p.Status.State == "waiting" {
		return append(signals, p.deploymentSignal(p.Status.Environment, event, none))
	}
	return append(signals, p.deploymentSignal(p.Status.Environment, none, event))
}

// A PendingDeployment is a deployment that waits for a person's review.
type PendingDeployment struct {
	EnvironmentID int64 // of its environment
	CanApprove    bool  // the credential that read it may review it

	environment string
	reviewers   []reviewer
}

// PendingDeployment reads a deployment that waits for a review. It returns nil if d does
// not wait, or waits only for a timer or an App.
func (c *Client) PendingDeployment(ctx context.Context, repo item.Repo, d item.Deployment) (*PendingDeployment, error) {
	all, err := c.pendingDeployments(ctx, repo, d.Run.ID)
	if err != nil {
		return nil, err
	}
	for _, pending := range all {
		if strings.EqualFold(pending.environment, d.Environment) {
			return &pending, nil
		}
	}
	return nil, nil
}

// pendingDeployments returns those of a run's deployments that wait for a person.
func (c *Client) pendingDeployments(ctx context.Context, repo item.Repo, run int64) ([]PendingDeployment, error) {
	type entry struct {
		Environment struct {
			ID   int64
			Name string
		}
		CanApprove bool `json:"current_user_can_approve"`
		Reviewers  []reviewer
	}
	entries, err := get[[]entry](ctx, c, inRepo(repo, "/actions/runs/%d/pending_deployments", run))
	if err != nil {
		return nil, err
	}
	var pending []PendingDeployment
	for _, e := range entries {
		if len(e.Reviewers) > 0 {
			pending = append(pending, PendingDeployment{
				EnvironmentID: e.Environment.ID, CanApprove: e.CanApprove, environment: e.Environment.Name, reviewers: e.Reviewers,
			})
		}
	}
	return pending, nil
}

// readDeployment finds out whether a deployment waits for a person now.
func (c *Client) readDeployment(ctx context.Context, it item.Item) ([]item.Signal, error) {
	d := *it.Deployment
	pending, err := c.PendingDeployment(ctx, it.Repo, d)
	if err != nil {
		return nil, err
	}
	if pending == nil {
		d.End = item.DeploymentEvent{Attempt: d.Wait.Attempt, At: d.Wait.At}
	} else {
		d.Wait.Certain = true
		d.Reviewers = reviewerNames(it.Repo, pending.reviewers)
	}
	if pending != nil && !d.Waits() {
		// The stored end was that of an earlier attempt, or of another job in the same
		// environment. Date the wait just after it.
		run, err := c.Run(ctx, it.Repo, d.Run.ID)
		if err != nil {
			return nil, err
		}
		d.Run = run.Run
		d.Wait.Attempt = run.Attempt
		d.Wait.At = d.End.At.Add(time.Second)
	}
	return fromAPI(item.Signal{Kind: it.Kind, Repo: it.Repo, Facts: item.Facts{Deployment: &d}}), nil
}

// A decision is somebody's review of a run's deployments.
type decision struct{ State, Comment string }

// hasDecision reports whether a decision in any attempt of a run matches.
func (c *Client) hasDecision(ctx context.Context, repo item.Repo, run int64, match func(decision) bool) (bool, error) {
	all, err := get[[]decision](ctx, c, inRepo(repo, "/actions/runs/%d/approvals", run))
	return slices.ContainsFunc(all, match), err
}

func (c *Client) hasRejection(ctx context.Context, repo item.Repo, run int64) (bool, error) {
	return c.hasDecision(ctx, repo, run, func(d decision) bool { return d.State == "rejected" })
}

// DeploymentReviewed reports whether [Client.ReviewDeployment] has gone through with this key.
func (c *Client) DeploymentReviewed(ctx context.Context, repo item.Repo, run int64, key string) (bool, error) {
	return c.hasDecision(ctx, repo, run, func(d decision) bool { return strings.Contains(d.Comment, key) })
}

// ReviewDeployment approves or rejects a deployment. The state is "approved" or "rejected".
// The key goes into the review's comment, where [Client.DeploymentReviewed] can find it.
func (c *Client) ReviewDeployment(ctx context.Context, repo item.Repo, run int64, d PendingDeployment, state, key string) error {
	body := struct {
		Environments []int64 `json:"environment_ids"`
		State        string  `json:"state"`
		Comment      string  `json:"comment"`
	}{Environments: []int64{d.EnvironmentID}, State: state, Comment: "Decided in Telegram (pager " + key + ")"}
	return c.write(ctx, http.MethodPost, inRepo(repo, "/actions/runs/%d/pending_deployments", run), body, nil)
}
