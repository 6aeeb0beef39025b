package catchup

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

func (c *Catchup) defineDetails() (err error) {
	c.details, err = flow.Define(c.Engine, flow.Spec[item.ID]{
		Name: "details", Key: func(id item.ID) string { return string(id) },
		// Webhooks about one thing come in bursts, and one look after them will do.
		Pace:     flow.Pace{Debounce: 300 * time.Millisecond},
		Together: flow.Together{Max: 4},
		Policy:   flow.Doubling, Tries: 14, // between one and two hours
	}, func(ctx context.Context, id item.ID) (struct{}, error) {
		return struct{}{}, flow.Do(ctx, "read", func(ctx context.Context) error { return sortErr(ctx, c.read(ctx, id)) })
	})
	return err
}

func (c *Catchup) ask(tx *store.Tx, id item.ID) error {
	_, err := c.details.StartIn(tx, id)
	return err
}

// read asks GitHub about an item and takes in the answer. A card does without
// what the credential may not read.
func (c *Catchup) read(ctx context.Context, id item.ID) error {
	rec, err := c.Records.Load(id)
	if err != nil || rec.ID == "" {
		return err
	}
	if rec.Card.Fold != nil && rec.Kind == item.KindPull {
		return nil // a storm must not use up the rate limit on cards that nobody has opened
	}
	rec.Repo, err = c.Records.CurrentRepo(rec.Repo)
	if err != nil {
		return err
	}
	signals, err := c.GitHub.Details(ctx, rec.Item)
	if github.Denied(err) {
		c.Log.Warn("GitHub would not tell more about an item", "item", id, "error", err)
		err = nil
	}
	return errors.Join(err, c.Records.Update(func(tx *store.Tx) error { return c.Intake.Apply(tx, item.SourceDetails, signals...) }))
}

// Checked returns a step that asks GitHub about each item before doing it, so
// that nobody is reminded of what has ended without a webhook. If GitHub does
// not answer, the item is done all the same.
func (c *Catchup) Checked(step schedule.Step) schedule.Step {
	do := step.Do
	step.Do = func(ctx context.Context, id string) error {
		if err := c.read(ctx, item.ID(id)); err != nil {
			c.Log.Warn("GitHub could not be asked before a reminder", "item", id, "error", err)
		}
		return do(ctx, id)
	}
	return step
}
