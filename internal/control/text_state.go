package control

import (
	"context"
	"strconv"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A trackedText is a row of the table "texts". It says where a free text is in the chat,
// and whether it has been answered. The bot's reaction to the message shows that state.
type trackedText struct {
	records.Message
	Sent  time.Time `json:"sent"`
	State textState `json:"state"`
	About item.ID   `json:"about,omitempty"` // the item in whose topic it was written
}

// A textState says whether a free text has been answered. The values are stored data.
type textState string

const (
	textWaiting    textState = "waiting"
	textAnswered   textState = "answered"
	textUnanswered textState = "unanswered" // it failed, or no answer came in time
)

func (s textState) reaction() string {
	switch s {
	case textWaiting:
		return card.Seen
	case textAnswered:
		return card.Answered
	default:
		return card.Unanswered
	}
}

// textRetention is how long a text is tracked, so that a late answer can still reply to it.
const textRetention = 7 * 24 * time.Hour

// due returns when a waiting text times out, or when any other is deleted.
func (t trackedText) due() time.Time {
	if t.State == textWaiting {
		return t.Sent.Add(item.JobTimeout)
	}
	return t.Sent.Add(textRetention)
}

var (
	textsByDue = store.NewIndex("due", func(t trackedText) (string, bool) { return store.TimeKey(t.due()), true })
	texts      = store.NewTable("texts", textsByDue)
)

// messageKey returns a text's key in the table.
func messageKey(messageID int64) string { return strconv.FormatInt(messageID, 10) }

// getText returns a tracked text. Its ID is zero if there is none with that key.
func (c *Control) getText(tx *store.Tx, key string) (trackedText, error) {
	return records.Lookup(c.Records, tx, texts, key)
}

// loadText is [Control.getText] in a transaction of its own.
func (c *Control) loadText(key string) (trackedText, error) {
	return records.Read(c.Records, func(tx *store.Tx) (trackedText, error) { return c.getText(tx, key) })
}

// putText stores a text, and has the reaction for its state shown.
func (c *Control) putText(tx *store.Tx, text trackedText) error {
	if _, err := c.reactionFlow.StartIn(tx, text.ID); err != nil {
		return err
	}
	return texts.Put(tx, messageKey(text.ID), text)
}

// setTextState changes the state of a text. It does nothing if the text is not tracked.
func (c *Control) setTextState(tx *store.Tx, messageID int64, state textState) error {
	text, err := c.getText(tx, messageKey(messageID))
	if err != nil || text.ID == 0 {
		return err
	}
	text.State = state
	return c.putText(tx, text)
}

// defineReactionFlow defines the flow "react", whose input is a text's message id. That
// input, and the names of the flow and its step, are stored data.
func (c *Control) defineReactionFlow() (err error) {
	spec := flow.Spec[int64]{
		Name:     "react",
		Key:      messageKey,
		Together: flow.Together{PerKey: 1}, // so an older reaction cannot replace a newer one
		Tries:    8,
	}
	c.reactionFlow, err = flow.Define(c.Engine, spec, c.runReaction)
	return err
}

// runReaction is the flow "react". It shows the reaction for the state that a text has now.
func (c *Control) runReaction(ctx context.Context, messageID int64) (struct{}, error) {
	// A chat may allow no reactions, so the run succeeds even if the step fails.
	flow.Attempt(ctx, "react", func(ctx context.Context) (struct{}, error) {
		text, err := c.loadText(messageKey(messageID))
		if err != nil || text.ID == 0 {
			return struct{}{}, err
		}
		err = c.Reconciler.React(ctx, text.Message, text.State.reaction(), telegram.PriorityHigh)
		return struct{}{}, retry.Classify(err)
	})
	return struct{}{}, nil
}
