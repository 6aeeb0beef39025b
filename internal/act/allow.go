package act

import (
	"context"
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// allowRuns is the action of Allow. It approves the workflow runs of a fork's pull
// request that the card showed as waiting for approval.
func (r actionRun) allowRuns(ctx context.Context) (item.Ending, error) {
	for _, id := range r.item.Thread.HeldRuns() {
		err := r.idempotentStep(ctx, fmt.Sprint("allow run ", id), func(ctx context.Context, gh repoClient) error {
			return r.tryAllowRun(ctx, gh, id)
		})
		if err != nil {
			return item.Ending{}, err
		}
	}
	return item.Ending{}, nil
}

func (r actionRun) tryAllowRun(ctx context.Context, gh repoClient, id int64) error {
	if err := r.checkPullIsOpen(ctx, gh); err != nil {
		return err
	}
	run, err := gh.Run(ctx, gh.repo, id)
	if err != nil || !run.Held {
		return err
	}
	return r.write(func() error { return gh.AllowRun(ctx, gh.repo, id) })
}

func (r actionRun) areRunsAllowedInRecords(_ *store.Tx, current item.Item) (bool, error) {
	for _, id := range r.item.Thread.HeldRuns() {
		if current.Thread.Runs[id].Held {
			return false, nil
		}
	}
	return true, nil
}

func (r actionRun) areRunsAllowedOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	for _, id := range r.item.Thread.HeldRuns() {
		run, err := gh.Run(ctx, gh.repo, id)
		if err != nil || run.Held {
			return false, err
		}
	}
	return true, nil
}
