package act

import (
	"context"
	"net/http"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// rerun tells by the run's attempt whether an earlier try went through.
func (w work) rerun(ctx context.Context) (string, error) {
	shown := w.Workflow.Failing()
	return "", w.do(ctx, "rerun", func(ctx context.Context, gh line) error {
		run, err := gh.Run(ctx, gh.repo, shown.ID)
		if err != nil {
			return err
		}
		if run.Attempt <= shown.Attempt {
			err = gh.Rerun(ctx, gh.repo, shown)
			if flow.Repeated(ctx) && github.HasStatus(err, http.StatusForbidden) && strings.Contains(err.Error(), "already running") {
				return nil
			}
			return err
		}
		run.Name, run.Default = shown.Name, shown.Default
		facts := item.Facts{Workflow: item.WorkflowAfter(w.Workflow.ID, w.Workflow.Branch, run.Run)}
		if err := w.learn(item.Signal{Kind: w.Kind, Repo: gh.repo, Facts: facts}); err != nil || flow.Repeated(ctx) {
			return err
		}
		return refusal("somebody has already run it again")
	})
}
