package show

import (
	"cmp"
	"context"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A Reply is a message that is not an item's card, such as the answer to a command.
type Reply struct {
	To     records.Message // what it replies to; the ID may be zero
	Edit   int64           // a message in that chat to change, instead of sending a new one
	Silent bool
	// Compose makes the message from what the chat's readers may see.
	Compose func(Audience) (card.Card, error)
}

// SendReply sends a reply, with the same fallbacks as a card: as plain text if its formatting
// is refused, and to the main view if its topic is.
func (r *Reconciler) SendReply(ctx context.Context, reply Reply) error {
	audience, err := r.audienceOfReply(ctx, reply.To.Chat)
	if err != nil {
		return err
	}
	content, err := reply.Compose(audience)
	if err != nil {
		return err
	}
	chat := r.telegram.Chat(reply.To.Chat, telegram.PriorityHigh)
	message := outgoing{content: content, replyTo: reply.To.ID, silent: reply.Silent, rejected: newRejectedCalls()}
	if reply.Edit != 0 {
		return message.edit(ctx, chat, reply.Edit)
	}
	_, err = message.send(ctx, chat, reply.To.Topic)
	if isTopicUnusable(err) {
		_, err = message.send(ctx, chat, mainView)
	}
	return err
}

func (r *Reconciler) audienceOfReply(ctx context.Context, chat int64) (Audience, error) {
	if isPrivate := chat > 0; isPrivate && chat != r.policy().Chat {
		return r.audienceOfPerson(ctx, chat)
	}
	info, err := r.confirmedChatInfo(ctx, chat)
	return info.audience(), err
}

// ReplyTarget returns what a reply about an item should reply to. That is the given message
// if its ID is set, or else the item's card. If there is no card either, the result
// names only the item's chat.
func (r *Reconciler) ReplyTarget(tx *store.Tx, to records.Message, about records.Record, policy item.Policy) (records.Message, error) {
	if to.ID == 0 {
		to = about.Card.Message
	}
	if to.ID == 0 {
		to.Chat = cmp.Or(about.Routing.Chat, policy.Chat)
	}
	presentID, err := r.records.CurrentChat(tx, to.Chat)
	if presentID != to.Chat { // the group became a supergroup, which has none of the old messages
		to = records.Message{Chat: presentID}
	}
	return to, err
}

// React sets the bot's reaction to a message.
func (r *Reconciler) React(ctx context.Context, m records.Message, emoji string, priority telegram.Priority) error {
	return r.telegram.Chat(m.Chat, priority).React(ctx, m.ID, emoji)
}
