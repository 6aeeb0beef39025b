package act

import (
	"context"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A notice tells whoever confirmed an action that pager has given up on it. It
// sounds even in quiet hours: they pressed minutes ago, and believe it done.
type notice struct {
	Item    item.ID      `json:"item"`
	Outcome item.Outcome `json:"outcome"`
}

func (a *Actor) defineNotices() (err error) {
	spec := flow.Spec[notice]{Name: "notice", Policy: flow.Doubling, Tries: 21}
	a.notices, err = flow.Define(a.Engine, spec, func(ctx context.Context, n notice) (struct{}, error) {
		return struct{}{}, flow.Do(ctx, "send", func(ctx context.Context) error { return retry.Classify(a.sendNotice(ctx, n)) })
	})
	return err
}

func (a *Actor) sendNotice(ctx context.Context, n notice) error {
	var (
		rec records.Record
		to  records.Message
	)
	err := a.Records.View(func(tx *store.Tx) (err error) {
		if rec, err = a.Records.Get(tx, n.Item); err != nil {
			return err
		}
		to, err = a.Reconciler.ReplyTarget(tx, records.Message{}, rec, a.Policy())
		return err
	})
	if err != nil {
		return err
	}
	if now := rec.Dialogue.Outcome; now != nil && now.Action.At.Equal(n.Outcome.Action.At) { // it may have been corrected while this waited
		n.Outcome = *now
	}
	if n.Outcome.Result == item.ResultDone {
		return nil
	}
	return a.Reconciler.SendReply(ctx, show.Reply{To: to, Compose: func(audience show.Audience) (card.Card, error) {
		view, _ := audience.View(rec.Item) // the zero item if they may see none of it
		return card.Card{Text: card.ActionFailed(view, n.Outcome)}, nil
	}})
}
