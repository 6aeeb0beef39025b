package github

import (
	"cmp"
	"context"
	"net/url"

	"github.com/pager/pager/item"
)

// NewerRuns returns the signals of the runs on a workflow's branch that began after w.Newest.
func (c *Client) NewerRuns(ctx context.Context, repo item.Repo, w item.Workflow) (signals []item.Signal, err error) {
	page, err := get[runPage](ctx, c, inRepo(repo, "/actions/runs?per_page=100&branch=%s", url.QueryEscape(cmp.Or(w.Red.Tag, w.Branch))))
	for _, r := range page.Runs {
		if r.Workflow == w.ID && r.Number > w.Newest.Number && !r.fromFork(repo.ID) {
			signals = append(signals, RunSignal(repo, w, r.item()))
		}
	}
	return signals, err
}

// RunSignal returns the signal of a run that was read for a workflow.
func RunSignal(repo item.Repo, w item.Workflow, run item.Run) item.Signal {
	run.Name = w.Newest.Name
	run.Default = w.Newest.Default
	run.Tag = w.Red.Tag
	return w.After(run).Signal(repo)
}
