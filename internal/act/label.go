package act

import (
	"context"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A press of Label starts a run that reads the repository's labels and puts them on the
// card. A press on one of those starts the action.

// A labelRequest is the input of the flow "labels". Its JSON is stored data.
type labelRequest struct {
	Item item.ID `json:"item"`
	By   int64   `json:"by"` // the Telegram id of whoever pressed
}

func (a *Actor) defineLabelsFlow() (err error) {
	a.labelsFlow, err = flow.Define(a.Engine, flow.Spec[labelRequest]{Name: "labels"},
		func(ctx context.Context, request labelRequest) (struct{}, error) {
			return struct{}{}, flow.Do(ctx, "read", func(ctx context.Context) error { return a.showLabels(ctx, request) })
		})
	return err
}

// showLabels puts the labels on the card, or why they could not be read. A failed read is not
// tried again, since the person is waiting and can press again.
func (a *Actor) showLabels(ctx context.Context, request labelRequest) error {
	rec, err := a.Records.Load(request.Item)
	if err != nil || rec.ID == "" {
		return err
	}
	names, readErr := a.readLabels(ctx, rec.Item, request.By)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	labels := item.LabelList{Names: names}
	if readErr != nil {
		labels.Failure = toFailure(readErr).reason
	}
	return a.Records.Update(func(tx *store.Tx) error {
		return a.Records.Modify(tx, rec.ID, records.PriorityPress, func(rec *records.Record) {
			rec.Item = rec.WithLabels(labels)
		})
	})
}

func (a *Actor) readLabels(ctx context.Context, it item.Item, person int64) ([]string, error) {
	client, err := a.clientFor(person, it)
	if err != nil {
		return nil, err
	}
	return client.Labels(ctx, it.Repo)
}

// label is the action of Label.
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
