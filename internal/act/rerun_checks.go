package act

import (
	"context"
	"fmt"
	"slices"

	"github.com/pager/pager/item"
)

// rerunChecks is the action of Rerun on a pull request's card. It runs the failed jobs of
// the runs that the card showed again, apart from those that somebody already has.
func (r actionRun) rerunChecks(ctx context.Context) error {
	for _, failed := range r.item.Thread.FailedRuns() {
		err := r.idempotentStep(ctx, fmt.Sprint("rerun ", failed.Run), func(ctx context.Context, gh repoClient) error {
			return r.tryRerunCheck(ctx, gh, failed)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r actionRun) tryRerunCheck(ctx context.Context, gh repoClient, failed item.Attempt) error {
	if err := r.checkPullIsOpen(ctx, gh); err != nil {
		return err
	}
	run, err := gh.Run(ctx, gh.repo, failed.Run)
	if err != nil || run.Attempt > failed.Number {
		return err
	}
	err = r.write(func() error { return gh.Rerun(ctx, gh.repo, run.Run) })
	if isAlreadyRunning(err) {
		return nil // GitHub does not list the new attempt yet
	}
	return err
}

// areChecksRerunInRecords goes by a later attempt that has failed. That a run is no longer
// among the failed ones shows nothing: there may have been a push.
func (r actionRun) areChecksRerunInRecords(current item.Item) bool {
	for _, shown := range r.item.Thread.FailedRuns() {
		isLater := func(a item.Attempt) bool { return a.Run == shown.Run && a.Number > shown.Number }
		if !slices.ContainsFunc(current.Thread.FailedRuns(), isLater) {
			return false
		}
	}
	return true
}

func (r actionRun) areChecksRerunOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	for _, shown := range r.item.Thread.FailedRuns() {
		run, err := gh.Run(ctx, gh.repo, shown.Run)
		if err != nil || run.Attempt <= shown.Number {
			return false, err
		}
	}
	return true, nil
}
