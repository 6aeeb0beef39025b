package act

import (
	"context"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// label is the action of Label. prompt.go has put the labels on the card before that.
func (r actionRun) label(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, r.nonIdempotentStep(ctx, "label", actionRun.tryLabel)
}

func (r actionRun) tryLabel(ctx context.Context, gh repoClient) error {
	change := item.ParseLabelChange(r.action.Choice)
	if err := r.write(func() error { return gh.ChangeLabel(ctx, r.itemIn(gh), change) }); err != nil {
		return err
	}
	// This read only puts the label on the card sooner than a webhook or a poll would.
	_, _ = r.readIssue(ctx, gh, r.item)
	return nil
}

func (r actionRun) isLabelledInRecords(_ *store.Tx, current item.Item) (bool, error) {
	return r.hasLabelChange(current.Thread), nil
}

func (r actionRun) isLabelledOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	issue, err := r.readIssue(ctx, gh, r.item)
	if err != nil {
		return false, err
	}
	return r.hasLabelChange(issue.Signal.Thread), nil
}

func (r actionRun) hasLabelChange(thread *item.Thread) bool {
	change := item.ParseLabelChange(r.action.Choice)
	return thread.HasLabel(change.Name) != change.Remove
}
