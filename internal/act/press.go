package act

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

const (
	// recordingWait is how long a press waits for its card to be recorded.
	recordingWait = 600 * time.Millisecond
	// unfolded is how many cards one press on a storm's summary brings.
	unfolded = 3
)

var errOldCard = errors.New("the press is not on its item's live card")

// A pressing is one press on its way in.
type pressing struct {
	*Actor
	telegram.Press
	data   card.Data
	policy item.Policy
	now    time.Time
}

func (a *Actor) press(ctx context.Context, press telegram.Press) error {
	data, _ := card.ParseData(press.Data) // made-up data names no item
	p := pressing{Actor: a, Press: press, data: data, policy: a.Policy()}

	answer, err := p.store()
	if errors.Is(err, errOldCard) { // or one so new that it is still being recorded
		wait, cancel := context.WithTimeout(ctx, recordingWait)
		defer cancel()
		if a.Reconciler.AwaitRender(wait, data.Item) == nil {
			answer, err = p.store()
		}
	}
	switch {
	case errors.Is(err, errOldCard):
		answer, err = card.OldCard, nil
		p.disarm(ctx)
	case err != nil:
		answer = card.CannotSave
	}
	a.errand("answer a press", func() error { return a.Telegram.Answer(ctx, press.ID, answer.Text, answer.Alert) })
	return err
}

func (p pressing) disarm(ctx context.Context) {
	if p.data.Item != "" {
		p.errand("take the buttons off an old card", func() error {
			return p.Reconciler.RemoveStaleButtons(ctx, p.data.Item, records.Message{Chat: p.Chat, ID: p.Message})
		})
	}
}

func (p pressing) store() (answer card.Answer, err error) {
	err = p.Records.Update(func(tx *store.Tx) error {
		p.now = p.policy.Now()
		answer, err = p.accept(tx)
		return err
	})
	return answer, err
}

func (p pressing) accept(tx *store.Tx) (card.Answer, error) {
	route, known, err := p.Records.ConfiguredChat(tx, p.policy, p.Chat)
	if _, allowed := p.policy.Team.InChat(p.From.ID); err != nil || !known || !allowed {
		return card.NotAllowed, err
	}
	if p.data.Button == card.InboxPage {
		page, _ := strconv.ParseUint(p.data.Seal, 10, 16)
		return card.Answer{}, p.reply(tx, reply{Chat: p.Chat, Route: route, Edit: p.Message, Command: "inbox", Page: int(page)})
	}
	rec, err := p.Records.Get(tx, p.data.Item)
	switch {
	case err != nil:
		return card.Answer{}, err
	case rec.Damaged:
		return card.Damaged, nil
	case p.data.Button == card.InboxOpen && (rec.ID == "" || rec.Status(p.now) != item.StatusOpen):
		return card.Refused(item.ErrNotWaiting), nil
	case p.data.Button != card.InboxOpen && (rec.Card.Nonce != p.data.Nonce || rec.Card.ID != p.Message || rec.ID == ""):
		return card.Answer{}, errOldCard
	case rec.Card.Blank:
		return card.Withheld, nil
	}
	if first, err := p.Records.MarkSeen(tx, "press "+p.ID); !first || err != nil {
		return card.Answer{}, err
	}
	if p.data.Button == card.InboxOpen {
		return card.Answer{}, p.bring(tx, rec.ID)
	}
	return p.apply(tx, rec)
}

// apply takes a press on an item's live card.
func (p pressing) apply(tx *store.Tx, rec records.Record) (card.Answer, error) {
	result, refusal := rec.Press(item.Press{Button: p.data.Button, Seal: p.data.Seal, By: user(p.From)}, p.policy.Options, p.now)
	if errors.Is(refusal, item.ErrDoubleTap) {
		return card.Refused(refusal), nil
	}
	if refusal != nil {
		// The card is behind, or the person would not have seen that button. It is drawn
		// again whatever the record says of it, which after a crash may be one edit old.
		rec.Card.Digest = ""
		return card.Refused(refusal), p.Records.Save(tx, rec, records.PriorityPress)
	}
	if !p.mayDo(p.From.ID, result.Button) {
		return card.NeedsToken, nil
	}
	person, _ := p.policy.Team.InChat(p.From.ID)
	if result.Button == item.Approve && rec.IsAuthor(person.GitHub) {
		return card.OwnPull, nil
	}
	rec.Item = result.Item
	if err := p.Records.Save(tx, rec, records.PriorityPress); err != nil {
		return card.Answer{}, err
	}
	return card.Accepted(result, p.policy, p.now), p.carryOut(tx, result)
}

// bring has open items get new cards, with the details that folded ones go without.
func (p pressing) bring(tx *store.Tx, ids ...item.ID) (err error) {
	for _, id := range ids {
		var details bool
		err = errors.Join(err, p.Records.Modify(tx, id, records.PriorityPress, func(rec *records.Record) {
			rec.Card.Requested, details = rec.Status(p.now) == item.StatusOpen, rec.WantsDetails(p.now)
		}))
		if details {
			err = errors.Join(err, p.Intake.RequestDetails(tx, id))
		}
	}
	return err
}

// carryOut does what a press means outside its item.
func (p pressing) carryOut(tx *store.Tx, press item.PressResult) error {
	it := press.Item
	switch press.Effect {
	case item.EffectAsk:
		if press.Button == item.Merge { // its Confirm tells of the checks, which change without a webhook
			return p.Intake.RequestDetails(tx, it.ID)
		}
		return nil
	case item.EffectAskForComment:
		return p.expectComment(tx, p.From.ID, it.ID)
	case item.EffectDropPrompt:
		return p.stopExpecting(tx, p.From.ID, it.ID)
	case item.EffectStartAction:
		return p.start(tx, it)
	case item.EffectUnfold:
		ids, err := p.Records.FoldedItems(tx, *it.Storm, press.Choice, unfolded)
		if err != nil {
			return err
		}
		return p.bring(tx, ids...)
	case item.EffectStopAction:
		return errors.Join(p.stop(tx, it), p.audit(tx, press))
	case item.EffectAnswer:
		return errors.Join(p.Control.Answered(tx, *it.Question), p.audit(tx, press))
	case item.EffectRetryRuns:
		return errors.Join(p.retry(tx, *it.Trouble), p.audit(tx, press))
	case item.EffectSnooze:
		if press.Button == item.Done && it.Trouble != nil {
			return errors.Join(p.troubleDone(tx, *it.Trouble), p.audit(tx, press))
		}
		return p.audit(tx, press)
	case item.EffectUnsnooze, item.EffectAcknowledge:
		return p.audit(tx, press)
	default:
		return fmt.Errorf("the button %q has an effect that nothing carries out", press.Button)
	}
}

// audit logs a press that has taken effect at once.
func (p pressing) audit(tx *store.Tx, press item.PressResult) error {
	action := item.Action{Button: press.Button, Choice: press.Choice, By: user(p.From), At: p.now}
	return p.Records.Audit(tx, press.Item, action, item.Ending{Result: item.ResultDone})
}
