package act

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

func (w work) rerun(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, w.doOnce(ctx, "rerun", work.tryRerun)
}

func (w work) tryRerun(ctx context.Context, gh line) error {
	again, err := w.rerunOnGitHub(ctx, gh)
	if err != nil {
		return err
	}
	if again {
		return refuse(item.ReasonAlreadyRerun)
	}
	newer, err := gh.NewerRuns(ctx, gh.repo, *w.Workflow)
	if err != nil {
		return err
	}
	if len(newer) > 0 {
		if err := w.learn(newer...); err != nil {
			return err
		}
		return refuse(item.ReasonNewerRun)
	}
	err = w.write(func() error { return gh.Rerun(ctx, gh.repo, w.Workflow.Failing()) })
	alreadyRunning := github.HasStatus(err, http.StatusForbidden) && strings.Contains(err.Error(), "already running")
	if alreadyRunning && w.Dialogue.Action.Sent {
		return nil // an earlier try went through, and its attempt is not listed yet
	}
	return err
}

func (w work) rerunRecorded(_ *store.Tx, now item.Item) (bool, error) {
	shown := w.Workflow.Failing()
	known := []item.Run{now.Workflow.Newest, now.Workflow.Red, now.Workflow.Green}
	return slices.ContainsFunc(known, func(run item.Run) bool { return run.ID == shown.ID && run.Attempt > shown.Attempt }), nil
}

func (w work) rerunOnGitHub(ctx context.Context, gh line) (bool, error) {
	shown := w.Workflow.Failing()
	run, err := gh.Run(ctx, gh.repo, shown.ID)
	if err != nil || run.Attempt <= shown.Attempt {
		return false, err
	}
	return true, w.learn(github.RunSignal(gh.repo, *w.Workflow, run.Run))
}
