package github

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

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
	Status struct {
		State       string    `json:"state"`
		Environment string    `json:"environment"`
		Created     timestamp `json:"created_at"`
	} `json:"deployment_status"`
}

func (p *payload) deploymentSignal(environment string, wait, end item.DeploymentEvent) item.Signal {
	return item.Signal{Kind: item.KindDeployment, Repo: p.Repository.repo(), Facts: item.Facts{Deployment: &item.Deployment{
		Environment: cut(environment, 255), Branch: cut(p.Run.Branch, 255), Run: p.Run.item(), Wait: wait, End: end,
	}}}
}

func (p *payload) deploymentReviewSignals() (signals []item.Signal) {
	review := item.DeploymentEvent{Attempt: p.Run.item().Attempt, At: cmp.Or(p.Since, p.Run.Updated).Time, Certain: true}
	if p.Action == "requested" {
		return []item.Signal{p.deploymentSignal(p.Environment, review, item.DeploymentEvent{})}
	}
	review.State, review.By = p.Action, cmp.Or(p.Approver.Login, p.Sender.Login)
	for _, job := range p.JobRuns {
		review.At = newest(p.Since, job.Updated)
		signals = append(signals, p.deploymentSignal(job.Environment, item.DeploymentEvent{}, review))
	}
	if p.Environment != "" {
		signals = append(signals, p.deploymentSignal(p.Environment, item.DeploymentEvent{}, review))
	}
	return signals
}

func (p *payload) deploymentStatusSignals() []item.Signal {
	if p.Run.ID == 0 {
		return nil
	}
	wait, end := item.DeploymentEvent{Attempt: p.Run.item().Attempt, At: p.Status.Created.Time}, item.DeploymentEvent{}
	if p.Status.State != "waiting" {
		wait, end = end, wait
	}
	return []item.Signal{p.deploymentSignal(p.Status.Environment, wait, end)}
}

// A Gate is an environment's wait for a review, as one credential sees it.
type Gate struct {
	ID        int64
	MayDecide bool

	environment string
}

// Gate returns the deployment's wait, or nil if it is not waiting for a person.
func (c *Client) Gate(ctx context.Context, repo item.Repo, d item.Deployment) (*Gate, error) {
	gates, err := c.pendingDeployments(ctx, repo, d.Run.ID)
	if i := slices.IndexFunc(gates, func(g Gate) bool { return strings.EqualFold(g.environment, d.Environment) }); i >= 0 {
		return &gates[i], nil
	}
	return nil, err
}

// pendingDeployments returns a run's waits for a person.
func (c *Client) pendingDeployments(ctx context.Context, repo item.Repo, run int64) (pendingDeployments []Gate, err error) {
	pending, err := get[[]struct {
		Environment struct {
			ID   int64
			Name string
		}
		MayDecide bool `json:"current_user_can_approve"`
		Reviewers []json.RawMessage
	}](ctx, c, inRepo(repo, "/actions/runs/%d/pending_deployments", run))
	for _, p := range pending {
		if len(p.Reviewers) > 0 {
			pendingDeployments = append(pendingDeployments, Gate{ID: p.Environment.ID, MayDecide: p.MayDecide, environment: p.Environment.Name})
		}
	}
	return pendingDeployments, err
}

// readDeployment learns whether a deployment's wait is for a person.
func (c *Client) readDeployment(ctx context.Context, it item.Item) ([]item.Signal, error) {
	d := *it.Deployment
	gate, err := c.Gate(ctx, it.Repo, d)
	if err != nil {
		return nil, err
	}
	if gate != nil {
		d.Wait.Certain = true
		if !d.Waits() { // the end was that of an earlier attempt, or of another job in the same environment
			run, err := c.Run(ctx, it.Repo, d.Run.ID)
			if err != nil {
				return nil, err
			}
			d.Run, d.Wait.Attempt, d.Wait.At = run.Run, run.Attempt, d.End.At.Add(time.Second)
		}
	} else {
		d.End = item.DeploymentEvent{Attempt: d.Wait.Attempt, At: d.Wait.At}
	}
	return fromAPI(item.Signal{Kind: it.Kind, Repo: it.Repo, Facts: item.Facts{Deployment: &d}}), nil
}

// Decided reports whether [Client.Decide] has gone through with this key.
func (c *Client) Decided(ctx context.Context, repo item.Repo, run int64, key string) (bool, error) {
	type decision struct{ Comment string }
	all, err := get[[]decision](ctx, c, inRepo(repo, "/actions/runs/%d/approvals", run))
	return slices.ContainsFunc(all, func(d decision) bool { return strings.Contains(d.Comment, key) }), err
}

// Decide ends a wait. The state is "approved" or "rejected".
func (c *Client) Decide(ctx context.Context, repo item.Repo, run int64, gate Gate, state, key string) error {
	body := struct {
		Environments []int64 `json:"environment_ids"`
		State        string  `json:"state"`
		Comment      string  `json:"comment"`
	}{[]int64{gate.ID}, state, "Decided in Telegram (pager " + key + ")"}
	return c.write(ctx, http.MethodPost, inRepo(repo, "/actions/runs/%d/pending_deployments", run), body, nil)
}
