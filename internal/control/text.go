package control

import (
	"context"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// How many characters are dispatched of a free text, and of the message that it replies to.
const (
	maxFreeText    = 4000
	maxRepliedText = 1000
)

// An outgoingText is a free text that is still to be dispatched.
//
// It is the input of the flow "text". Its JSON, and the names of that flow and its steps,
// are stored data. It holds no text from a card, because a card quotes what its author
// may later delete on GitHub. The card is drawn anew for the dispatch.
type outgoingText struct {
	Payload  textPayload `json:"payload"`
	Deadline time.Time   `json:"lapse"`
	About    item.ID     `json:"about,omitempty"`   // the item in whose topic it was written
	ToCard   bool        `json:"to_card,omitempty"` // it replies to that item's card
}

func (c *Control) defineTextFlow() (err error) {
	spec := flow.Spec[outgoingText]{Name: "text", Policy: flow.Doubling, Tries: 9}
	c.textFlow, err = flow.Define(c.Engine, spec, c.runText)
	return err
}

// StartText has a free text dispatched to the control repository. About is the item in
// whose topic it was written, or the zero item.
func (c *Control) StartText(tx *store.Tx, message *telegram.Incoming, about item.Item) error {
	now := time.Now().UTC()
	toCard, err := c.repliesToCard(tx, message, about.ID)
	if err != nil {
		return err
	}
	outgoing := outgoingText{
		Payload:  textPayload{Text: telegram.Cut(message.Text, maxFreeText), Message: message.ID, Language: c.Language},
		Deadline: now.Add(item.ActionTimeout),
		About:    about.ID,
		ToCard:   toCard,
	}
	if message.ReplyTo != nil && !toCard {
		outgoing.Payload.Reply = telegram.Cut(message.ReplyTo.Text, maxRepliedText)
	}
	if _, err := c.textFlow.StartIn(tx, outgoing); err != nil {
		return err
	}

	tx.AfterCommit(c.Records.NotifyWake) // so that the schedule learns when the text times out
	return c.putText(tx, trackedText{
		Message: records.Message{Chat: message.Chat, Topic: message.Topic, ID: message.ID},
		Sent:    now,
		State:   textWaiting,
		About:   about.ID,
	})
}

// repliesToCard reports whether a message replies to an item's card, live or old.
func (c *Control) repliesToCard(tx *store.Tx, message *telegram.Incoming, id item.ID) (bool, error) {
	replied := message.ReplyTo
	if replied == nil || id == "" {
		return false, nil
	}
	repliedItem, err := c.Records.ItemOfMessage(tx, message.Chat, replied.ID)
	if err != nil {
		return false, err
	}
	looksLikeCard := replied.Ours && len(replied.Data) > 0
	return repliedItem == id || looksLikeCard, nil
}

// runText is the flow "text".
func (c *Control) runText(ctx context.Context, outgoing outgoingText) (string, error) {
	result, err := c.dispatchText(ctx, outgoing)
	if err != nil {
		return retry.Result(c.reportTextNotSent(ctx, outgoing.Payload.Message, retry.Reason(err)))
	}
	if result == maybeDispatched {
		return "", retry.Unknown(card.Reason(item.Because(item.ReasonMaybeDispatched)))
	}
	return string(result), nil
}

func (c *Control) dispatchText(ctx context.Context, outgoing outgoingText) (dispatchResult, error) {
	controlRepo, err := c.readControlRepo(ctx, outgoing.Deadline, nil)
	if err != nil {
		return "", err
	}
	payload, err := c.completePayload(outgoing)
	if err != nil {
		return "", err
	}
	return dispatch(ctx, c, controlRepo, "pager-text", payload, outgoing.Deadline)
}

// completePayload returns a free text's payload, with its item as that is now.
func (c *Control) completePayload(outgoing outgoingText) (textPayload, error) {
	payload := outgoing.Payload
	rec, err := records.Read(c.Records, func(tx *store.Tx) (records.Record, error) {
		return c.Records.Get(tx, outgoing.About)
	})
	if err != nil || rec.ID == "" {
		return payload, err
	}
	payload.Item = newItemPayload(rec.Item, c.Policy())
	if outgoing.ToCard {
		payload.Reply = telegram.Cut(payload.Item.Text.Visible(), maxRepliedText)
	}
	return payload, nil
}

// reportTextNotSent is a step that tells a free text's author why it was not dispatched.
// It returns the run's summary.
func (c *Control) reportTextNotSent(ctx context.Context, messageID int64, reason string) (string, error) {
	return flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		if err := c.setTextState(tx, messageID, textUnanswered); err != nil {
			return "", err
		}
		if err := c.startNote(tx, note{Message: messageID, Text: card.NotSent(reason)}); err != nil {
			return "", err
		}
		return retry.NotDone(reason).Error(), nil
	})
}
