package act

import (
	"context"

	"github.com/pager/pager/item"
)

// requestChanges is the action of RequestChanges. It reviews the commit that the card showed.
// Its text has come the way of a comment's, and carries the same hidden key.
func (r actionRun) requestChanges(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, r.nonIdempotentStep(ctx, "request changes", actionRun.tryRequestChanges)
}

func (r actionRun) tryRequestChanges(ctx context.Context, gh repoClient) error {
	if err := r.checkPullIsOpen(ctx, gh); err != nil {
		return err
	}
	shown := r.shownPull()
	return r.write(func() error { return gh.RequestChanges(ctx, gh.repo, shown.number, shown.head, r.comment()) })
}

func (r actionRun) areChangesRequestedOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	return gh.ReviewPosted(ctx, gh.repo, r.item.Thread.Number, r.comment())
}
