package control

import (
	"context"
	"errors"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A note is a message from the control repository, or about it. It is sent in reply to
// its free text if it has one, or else to its item's card, or else to the main chat.
//
// It is the input of the flow "note". Its JSON, and the names of that flow and its step,
// are stored data.
type note struct {
	Message int64   `json:"message,omitempty"` // the id of the free text that it answers
	Item    item.ID `json:"item,omitempty"`
	Repo    int64   `json:"repo,omitempty"` // a repository that it mentions, besides its item's
	// Confidential is set only in runs from format 1, which decided it when the note was made.
	Confidential bool          `json:"confidential,omitempty"`
	Text         telegram.HTML `json:"text"`
}

func (c *Control) defineNoteFlow() (err error) {
	spec := flow.Spec[note]{Name: "note", Policy: flow.Doubling, Tries: 21}
	c.noteFlow, err = flow.Define(c.Engine, spec, c.runNote)
	return err
}

// startNote has a note sent once the transaction is committed.
func (c *Control) startNote(tx *store.Tx, n note) error {
	_, err := c.noteFlow.StartIn(tx, n)
	return err
}

// runNote is the flow "note". A note is the only copy of a job's answer, so one that
// cannot be sent gets a trouble card, from which it can be retried.
func (c *Control) runNote(ctx context.Context, n note) (struct{}, error) {
	err := flow.Do(ctx, "send", func(ctx context.Context) error {
		return retry.Classify(c.sendNote(ctx, n))
	})
	return struct{}{}, err
}

func (c *Control) sendNote(ctx context.Context, n note) error {
	target, err := records.Read(c.Records, func(tx *store.Tx) (noteTarget, error) { return c.findNoteTarget(tx, n) })
	if err != nil {
		return err
	}
	return c.Reconciler.SendReply(ctx, show.Reply{
		To:     target.replyTo,
		Silent: c.Reconciler.InQuietHours(c.Policy().Now()),
		Compose: func(audience show.Audience) (card.Card, error) {
			if target.confidential && audience.Public() {
				return card.Card{}, flow.NoRetry(errors.New(card.NoteWithheld))
			}
			return card.Card{Text: n.Text}, nil
		},
	})
}

// A noteTarget is where a note goes, and who may read it.
type noteTarget struct {
	replyTo      records.Message // its ID is zero if there is nothing to reply to
	confidential bool            // something that the note is about is confidential now
}

func (c *Control) findNoteTarget(tx *store.Tx, n note) (noteTarget, error) {
	text, err := c.getText(tx, messageKey(n.Message))
	if err != nil {
		return noteTarget{}, err
	}
	textItem, err := c.Records.Get(tx, text.About)
	if err != nil {
		return noteTarget{}, err
	}
	noteItem, err := c.Records.Get(tx, n.Item)
	if err != nil {
		return noteTarget{}, err
	}
	repo, err := c.Records.Repo(tx, n.Repo)
	if err != nil {
		return noteTarget{}, err
	}
	replyTo, err := c.Reconciler.ReplyTarget(tx, text.Message, noteItem, c.Policy())
	if err != nil {
		return noteTarget{}, err
	}
	confidential := n.Confidential || repo.Private || noteItem.Confidential() || textItem.Confidential()
	return noteTarget{replyTo: replyTo, confidential: confidential}, nil
}
