package act

import (
	"context"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// approve is the action of Approve. It approves the commit that the card showed.
func (r actionRun) approve(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, r.nonIdempotentStep(ctx, "approve", actionRun.tryApprove)
}

func (r actionRun) tryApprove(ctx context.Context, gh repoClient) error {
	if err := r.checkPullIsOpen(ctx, gh); err != nil {
		return err
	}
	shown := r.shownPull()
	return r.write(func() error { return gh.Approve(ctx, gh.repo, shown.number, shown.head) })
}

func (r actionRun) isApprovedInRecords(_ *store.Tx, current item.Item) (bool, error) {
	latest := current.Thread.LastVerdictBy(r.login())
	pressedAt := r.action.At.Truncate(time.Second) // GitHub's times are whole seconds
	return latest.Verb == item.Approved && !latest.At.Before(pressedAt), nil
}

func (r actionRun) isApprovedOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	shown := r.shownPull()
	return gh.Approved(ctx, gh.repo, shown.number, shown.head)
}
