package act

import (
	"context"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// assign is the action of Assign. The action's choice is the login.
func (r actionRun) assign(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, r.nonIdempotentStep(ctx, "assign", actionRun.tryAssign)
}

func (r actionRun) tryAssign(ctx context.Context, gh repoClient) error {
	return r.write(func() error { return gh.Assign(ctx, r.itemIn(gh), r.action.Choice) })
}

func (r actionRun) isAssignedOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	issue, err := r.readIssue(ctx, gh, r.item)
	return issue.IsAssignedTo(r.action.Choice), err
}

// readIssue reads an issue or a pull request in the client's repository, and brings its card up to date.
func (r actionRun) readIssue(ctx context.Context, gh repoClient, it item.Item) (github.Issue, error) {
	it.Repo = gh.repo
	issue, err := gh.Issue(ctx, it)
	if err != nil {
		return github.Issue{}, err
	}
	return issue, r.applySignals(issue.Signal)
}

// isNeverInRecords is the [actionSpec.isDoneInRecords] of an action whose effect is not stored.
func (actionRun) isNeverInRecords(*store.Tx, item.Item) (bool, error) { return false, nil }
