package github

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

type run struct {
	ID         int64     `json:"id"`
	Number     int64     `json:"run_number"`
	Attempt    int       `json:"run_attempt"`
	Workflow   int64     `json:"workflow_id"`
	Suite      int64     `json:"check_suite_id"`
	Name       string    `json:"name"`
	Path       string    `json:"path"` // the workflow's
	Title      string    `json:"display_title"`
	Event      string    `json:"event"`
	Status     string    `json:"status"`
	Conclusion string    `json:"conclusion"`
	URL        string    `json:"html_url"`
	Created    timestamp `json:"created_at"`
	Updated    timestamp `json:"updated_at"`
	Branch     string    `json:"head_branch"`
	Head       string    `json:"head_sha"`
	Actor      user      `json:"actor"`
	HeadRepo   struct {
		ID int64 `json:"id"`
	} `json:"head_repository"`
	Commit struct {
		Message string `json:"message"`
		Author  struct {
			Name string `json:"name"`
		} `json:"author"`
	} `json:"head_commit"`
}

type runPage struct {
	Runs []run `json:"workflow_runs"`
}

func (r run) item() item.Run {
	subject, _, _ := strings.Cut(cmp.Or(r.Commit.Message, r.Title), "\n")
	run := item.Run{
		ID: r.ID, Number: r.Number, Attempt: max(r.Attempt, 1), Result: r.result(), At: r.Updated.Time,
		Name: truncate.Runes(cmp.Or(r.Name, "Workflow"), 100), URL: r.URL, Actor: r.Actor.actor(""),
		Commit: r.Head, Message: truncate.Runes(subject, 200), Author: truncate.Runes(r.Commit.Author.Name, 100),
		Created: r.Created.Time, Dynamic: strings.HasPrefix(r.Path, "dynamic/dependabot/"), Event: truncate.Runes(r.Event, 40),
	}
	if run.Dynamic {
		run.Update = truncate.Runes(updateDetail.ReplaceAllString(r.Title, ""), 100)
	}
	if run.Dynamic && run.Result == item.Cancelled {
		run.Result = item.Inconclusive // not worth a question
	}
	return run
}

// updateDetail matches what follows the ecosystem and the folder in the title of a job of
// Dependabot's, such as "npm_and_yarn in /web for lodash - Update #887".
var updateDetail = regexp.MustCompile(` (for |- Update #).*`)

func (r run) result() item.RunResult {
	switch r.Conclusion {
	case "":
		return item.Running
	case "success":
		return item.Passed
	case "failure":
		return item.Failed
	case "timed_out":
		return item.TimedOut
	case "cancelled":
		return item.Cancelled
	case "startup_failure":
		return item.StartupFailure
	default:
		return item.Inconclusive
	}
}

// fromFork reports whether the run is of code from another repository than repo.
func (r run) fromFork(repo int64) bool {
	if r.HeadRepo.ID == 0 { // it is null once the fork has been deleted
		return strings.HasPrefix(r.Event, "pull_request")
	}
	return r.HeadRepo.ID != repo
}

func (r run) awaitsApproval() bool {
	return r.Conclusion == "action_required" || r.Status == "action_required"
}

func (r run) forkRun() item.ForkRun {
	f := item.ForkRun{Stamp: item.Stamp{At: r.Updated.Time}, Attempt: max(r.Attempt, 1), Head: r.Head, Held: r.awaitsApproval()}
	// Within one second, a run is first requested, then held for approval, then started.
	started := r.Status != "queued" && r.Status != "requested"
	switch {
	case f.Held:
		f.Seq = item.SeqChange
	case started:
		f.Seq = item.SeqEnd
	}
	return f
}

// runSignals translates a workflow_run event. A run concerns its workflow, the pull requests
// at its commit and, once it has ended, the deployments that waited in it.
func (p *payload) runSignals() (signals []item.Signal) {
	repo := p.Repository.repo()
	r := p.Run
	r.Name = cmp.Or(p.Workflow.Name, r.Name)
	run := r.item()
	if run.Result != item.Running {
		signals = append(signals, item.Signal{
			Kind: item.KindDeployment, Repo: repo, LookupKey: item.RunLookupKey(repo.ID, r.ID),
			Facts: item.Facts{Deployment: &item.Deployment{Run: run}},
		})
	}
	if r.fromFork(repo.ID) {
		return append(signals, checksChangedSignal(repo, r.Head, map[int64]item.ForkRun{r.ID: r.forkRun()}))
	}
	// check_suite events are not enough to follow the checks. A repository's hook gets
	// none for Actions, and no hook gets one when a run starts.
	signals = append(signals, checksChangedSignal(repo, r.Head, nil))
	run.Default = r.Branch == p.Repository.DefaultBranch
	return append(signals, item.WorkflowAfter(r.Workflow, truncate.Runes(r.Branch, 255), run).Signal(repo))
}

// A RunState is the present state of a workflow run.
type RunState struct {
	item.Run
	Held bool // it waits for a maintainer's approval
}

// Run reads a run's newest attempt.
func (c *Client) Run(ctx context.Context, repo item.Repo, id int64) (RunState, error) {
	r, err := get[run](ctx, c, inRepo(repo, "/actions/runs/%d", id))
	return RunState{Run: r.item(), Held: r.awaitsApproval()}, err
}

// Rerun runs the failed jobs again. Each call makes a new attempt.
func (c *Client) Rerun(ctx context.Context, repo item.Repo, run item.Run) error {
	return c.write(ctx, http.MethodPost, inRepo(repo, "/actions/runs/%d/rerun-failed-jobs", run.ID), nil, nil)
}

// AllowRun lets a fork's run start.
func (c *Client) AllowRun(ctx context.Context, repo item.Repo, id int64) error {
	return c.write(ctx, http.MethodPost, inRepo(repo, "/actions/runs/%d/approve", id), nil, nil)
}
