package act

import (
	"context"
	"net/http"
	"strings"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// rerun is the action of Rerun on a workflow's card. It runs the failing run again.
func (r actionRun) rerun(ctx context.Context) (item.Ending, error) {
	if r.item.Kind == item.KindPull {
		return item.Ending{}, r.rerunChecks(ctx)
	}
	return item.Ending{}, r.nonIdempotentStep(ctx, "rerun", actionRun.tryRerun)
}

func (r actionRun) tryRerun(ctx context.Context, gh repoClient) error {
	alreadyRerun, err := r.isRerunOnGitHub(ctx, gh)
	if err != nil {
		return err
	}
	if alreadyRerun {
		return refuse(item.ReasonAlreadyRerun)
	}
	newerRuns, err := gh.NewerRuns(ctx, gh.repo, *r.item.Workflow)
	if err != nil {
		return err
	}
	if len(newerRuns) > 0 {
		if err := r.applySignals(newerRuns...); err != nil {
			return err
		}
		return refuse(item.ReasonNewerRun)
	}

	triedBefore := r.action.Sent
	err = r.write(func() error { return gh.Rerun(ctx, gh.repo, r.item.Workflow.Failing()) })
	if isAlreadyRunning(err) && triedBefore {
		return nil // the earlier try worked, but GitHub does not list its attempt yet
	}
	return err
}

func isAlreadyRunning(err error) bool {
	return github.HasStatus(err, http.StatusForbidden) && strings.Contains(err.Error(), "already running")
}

func (r actionRun) isRerunInRecords(_ *store.Tx, current item.Item) (bool, error) {
	if r.item.Kind == item.KindPull {
		return r.areChecksRerunInRecords(current), nil
	}
	shown := r.item.Workflow.Failing()
	for _, run := range []item.Run{current.Workflow.Newest, current.Workflow.Red, current.Workflow.Green} {
		if run.ID == shown.ID && run.Attempt > shown.Attempt {
			return true, nil
		}
	}
	return false, nil
}

func (r actionRun) isRerunOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	if r.item.Kind == item.KindPull {
		return r.areChecksRerunOnGitHub(ctx, gh)
	}
	shown := r.item.Workflow.Failing()
	run, err := gh.Run(ctx, gh.repo, shown.ID)
	if err != nil || run.Attempt <= shown.Attempt {
		return false, err
	}
	return true, r.applySignals(github.RunSignal(gh.repo, *r.item.Workflow, run.Run))
}
