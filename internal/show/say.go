package show

import (
	"context"
	"errors"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A Reply is a message that is not an item's card, such as the answer to a command.
type Reply struct {
	To     records.Message // what it replies to; the ID may be zero
	Edit   int64           // a message in that chat to change instead
	Silent bool
	// Compose makes the message from what the chat's readers may see.
	Compose func(Audience) (card.Card, error)
}

// Say sends a reply. If its topic or formatting is refused, it goes plain to the main view.
func (s *Reconciler) Say(ctx context.Context, reply Reply) error {
	r, err := s.confirmedRoom(ctx, reply.To.Chat)
	if err != nil {
		return err
	}
	composed, err := reply.Compose(r.audience())
	if err != nil {
		return err
	}
	chat := s.Telegram.Chat(reply.To.Chat, telegram.Prompt)
	m := telegram.Message{Text: composed.Text, Buttons: composed.Buttons, Topic: reply.To.Topic, ReplyTo: reply.To.ID, Silent: reply.Silent}
	if reply.Edit != 0 {
		return chat.Edit(ctx, reply.Edit, m)
	}
	_, err = chat.Send(ctx, m)
	if errors.Is(err, telegram.ErrTopicGone) || errors.Is(err, telegram.ErrTopicClosed) || errors.Is(err, telegram.ErrFormatting) {
		m.Topic, m.Plain = mainView, true
		_, err = chat.Send(ctx, m)
	}
	return err
}

// Place returns where a reply about an item goes: to the given message, or if
// that is zero to the item's card, or else to the chat that the item belongs in.
func (s *Reconciler) Place(tx *store.Tx, to records.Message, about records.Record, policy item.Policy) (records.Message, error) {
	if to.ID == 0 {
		to = about.Card.Message
	}
	if to.ID == 0 {
		to.Chat = policy.Chat
		if about.Routing.Chat != 0 {
			to.Chat = about.Routing.Chat
		}
	}
	moved, err := s.Records.Chat(tx, to.Chat)
	if moved != to.Chat { // a new supergroup has none of the old messages
		to = records.Message{Chat: moved}
	}
	return to, err
}

// React sets the bot's reaction to a message.
func (s *Reconciler) React(ctx context.Context, m records.Message, emoji string, priority telegram.Priority) error {
	return s.Telegram.Chat(m.Chat, priority).React(ctx, m.ID, emoji)
}
