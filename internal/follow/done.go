package follow

import (
	"context"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// defineDoneFlow defines the flow "notification-done". Its name, its step's name and its
// input are stored data.
func (f *Follower) defineDoneFlow() (err error) {
	spec := flow.Spec[item.ID]{
		Name:   "notification-done",
		Key:    func(id item.ID) string { return string(id) },
		Policy: flow.Doubling,
		Tries:  8,
	}
	f.doneFlow, err = flow.Define(f.cfg.Engine, spec, func(ctx context.Context, id item.ID) (struct{}, error) {
		err := flow.Do(ctx, "mark", func(ctx context.Context) error { return retry.Classify(f.markDone(ctx, id)) })
		if err != nil {
			// The card is put away in any case, so this is not worth a trouble card.
			return struct{}{}, retry.NotDone(retry.Reason(err))
		}
		return struct{}{}, nil
	})
	return err
}

// MarkDone starts, in the caller's write, a run that marks a notification as done on GitHub.
func (f *Follower) MarkDone(tx *store.Tx, id item.ID) error {
	_, err := f.doneFlow.StartIn(tx, id)
	return err
}

// markDone does nothing if the item has had news since the press, or the press was undone.
func (f *Follower) markDone(ctx context.Context, id item.ID) error {
	rec, err := f.cfg.Records.Load(id)
	if err != nil || rec.Notification == nil || rec.Status(time.Now()) != item.StatusDone {
		return err
	}
	client := f.cfg.OwnToken(rec.Owner.Telegram)
	if client == nil || f.cfg.Policy().ReadOnly {
		return nil
	}
	if err := client.MarkDone(ctx, rec.Notification.ID); err != nil {
		return github.WithoutMessage(err)
	}
	ended := rec.GoneSignal(rec.Repo, item.Closed, time.Now())
	return f.cfg.Records.Update(func(tx *store.Tx) error { return f.cfg.Intake.ApplyAbout(tx, item.SourcePress, rec.Item, ended) })
}
