package control

import (
	"cmp"
	"context"
	"errors"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A note is a message in reply to a free text, or else to an item's card, or else
// in the main chat.
type note struct {
	Message      int64         `json:"message,omitempty"`
	Item         item.ID       `json:"item,omitempty"`
	Confidential bool          `json:"confidential,omitempty"` // whatever its item is
	Text         telegram.HTML `json:"text"`
}

func (c *Control) tell(tx *store.Tx, n note) error {
	_, err := c.notes.StartIn(tx, n)
	return err
}

var errPublic = errors.New("a note about a private matter is not shown in a public chat")

func (c *Control) sendNote(ctx context.Context, n note) (struct{}, error) {
	return struct{}{}, flow.Do(ctx, "send", func(ctx context.Context) error {
		to, confidential, err := c.place(n)
		if err != nil {
			return err
		}
		if public, err := c.Shower.IsPublic(ctx, to.Chat); err != nil {
			return retry.Sort(err)
		} else if public && confidential {
			return flow.NoRetry(errPublic)
		}
		chat := c.Telegram.Chat(to.Chat, telegram.Prompt)
		m := telegram.Message{Text: n.Text, Topic: to.Topic, ReplyTo: to.ID, Silent: c.Shower.Quiet(c.Policy().Now())}
		_, err = chat.Send(ctx, m)
		if errors.Is(err, telegram.ErrTopicGone) || errors.Is(err, telegram.ErrTopicClosed) || errors.Is(err, telegram.ErrFormatting) {
			m.Topic, m.Plain = 0, true
			_, err = chat.Send(ctx, m)
		}
		return retry.Sort(err)
	})
}

// place returns the message that a note replies to. Its ID may be zero.
func (c *Control) place(n note) (to records.Message, confidential bool, err error) {
	err = c.Records.View(func(tx *store.Tx) error {
		t, err := records.Lookup(c.Records, tx, texts, messageKey(n.Message))
		if err != nil {
			return err
		}
		rec, err := c.Records.Find(tx, n.Item)
		if err != nil {
			return err
		}
		confidential, to = n.Confidential || rec.ID != "" && rec.Confidential(), t.Message
		if to.ID == 0 {
			to = rec.Card.Message
		}
		if to.ID == 0 {
			to.Chat = cmp.Or(rec.Verdict.Chat, c.Policy().Chat)
		}
		if moved, err := c.Records.Chat(tx, to.Chat); err != nil || moved != to.Chat {
			to = records.Message{Chat: moved}
			return err
		}
		return nil
	})
	return to, confidential, err
}
