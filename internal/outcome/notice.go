package outcome

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A notice tells whoever confirmed an action that pager has given up on it. It sounds
// even in quiet hours, because they believe that the action is done.
//
// It is the input of the flow "notice". Its JSON, and the names of that flow and its
// step, are stored data.
type notice struct {
	Item    item.ID      `json:"item"`
	Owner   item.Owner   `json:"owner,omitzero"` // the item's, which keeps the run from the dashboard
	Outcome item.Outcome `json:"outcome"`
}

// noticeTries keeps a notice trying for between four and a half and nine hours.
const noticeTries = 21

// NotifyIfDelayed has a notice of a failure sent to whoever confirmed an item's action,
// and reports whether it did. A failure that comes straight after the press needs no
// notice, because the person is still looking at the card.
//
// The item is the input of the action's run; see [item.Item.ForRun].
func (r *Reporter) NotifyIfDelayed(tx *store.Tx, it item.Item, ending item.Ending) (bool, error) {
	rec, err := r.Records.Get(tx, it.ID)
	if err != nil {
		return false, err
	}
	confirmed := *it.Dialogue.Action
	current := confirmed
	if stored := rec.ActionAt(confirmed.At); stored != nil {
		current = *stored
	}
	if !current.WasDelayed(time.Now()) {
		return false, nil
	}
	n := notice{Item: it.ID, Owner: it.Owner, Outcome: item.Outcome{Action: confirmed, Ending: ending}}
	if _, err := r.noticeFlow.StartIn(tx, n); err != nil {
		return false, err
	}
	return true, nil
}

func (r *Reporter) defineNoticeFlow() (err error) {
	spec := flow.Spec[notice]{Name: "notice", Policy: flow.Doubling, Tries: noticeTries}
	r.noticeFlow, err = flow.Define(r.Engine, spec, r.runNotice)
	return err
}

// runNotice is the flow "notice".
func (r *Reporter) runNotice(ctx context.Context, n notice) (struct{}, error) {
	err := flow.Do(ctx, "send", func(ctx context.Context) error {
		err := r.sendNotice(ctx, n)
		if errors.Is(err, telegram.ErrChatRefused) {
			return err // try again: somebody may let the bot back into the chat
		}
		return retry.Classify(err)
	})
	if err != nil {
		// The item's card shows the outcome, and health shows what is wrong with the
		// chat. A trouble card about this run would add nothing, and NotDone prevents one.
		return struct{}{}, retry.NotDone(retry.Reason(err))
	}
	return struct{}{}, nil
}

// sendNotice sends the notice in reply to the item's card, unless the action has
// turned out to be done after all.
func (r *Reporter) sendNotice(ctx context.Context, n notice) error {
	var (
		rec     records.Record
		replyTo records.Message
	)
	err := r.Records.View(func(tx *store.Tx) (err error) {
		rec, err = r.Records.Get(tx, n.Item)
		if err != nil {
			return err
		}
		replyTo, err = r.Reconciler.ReplyTarget(tx, records.Message{}, rec, r.Policy())
		return err
	})
	if err != nil {
		return err
	}

	if n.Owner.Telegram != 0 && rec.ID == "" {
		return nil // it was deleted with its owner, and the main chat must not hear of it
	}

	// An unknown outcome may have been corrected while the notice waited.
	outcome := n.Outcome
	if latest := rec.Dialogue.Outcome; latest != nil && latest.Action.At.Equal(outcome.Action.At) {
		outcome = *latest
	}
	if outcome.Result == item.ResultDone {
		return nil
	}
	return r.Reconciler.SendReply(ctx, show.Reply{
		To: replyTo,
		Compose: func(audience show.Audience) (card.Card, error) {
			visible, _ := audience.View(rec.Item) // the zero item if the chat may see none of it
			return card.Card{Text: card.ActionFailed(visible, outcome)}, nil
		},
	})
}
