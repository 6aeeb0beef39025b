package show

import (
	"context"
	"errors"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/telegram"
)

// fallbacks says what a message has given up because Telegram refused it.
type fallbacks struct {
	plainText     bool // it has no markup
	noLinkButtons bool // its link is in the text instead
}

// An outgoing is a card, a notice or a reply on its way to a chat. It keeps the fallbacks
// that it has needed, so a second send, to another topic, begins with them.
type outgoing struct {
	content  card.Card
	replyTo  int64
	silent   bool
	rejected rejectedCalls

	fallbacks fallbacks
}

// send sends the message to a topic.
func (o *outgoing) send(ctx context.Context, chat telegram.Chat, topic int64) (telegram.Sent, error) {
	var sent telegram.Sent
	if isInGracePeriod(ctx) {
		return sent, errStopping
	}
	key := callKey{kind: sendCall, chat: chat.ID(), topic: topic, message: o.replyTo}
	err := o.withFallbacks(key, func(m telegram.Message) (err error) {
		m.Topic = topic
		sent, err = chat.Send(ctx, m)
		return err
	})
	return sent, err
}

// edit puts the message in the place of an earlier one.
func (o *outgoing) edit(ctx context.Context, chat telegram.Chat, message int64) error {
	key := callKey{kind: editCall, chat: chat.ID(), message: message}
	return o.withFallbacks(key, func(m telegram.Message) error { return chat.Edit(ctx, message, m) })
}

// withFallbacks calls write with the message. If Telegram refuses its formatting or a
// button's URL, it calls write again with a message that does without.
func (o *outgoing) withFallbacks(key callKey, write func(telegram.Message) error) error {
	for {
		key.fallbacks = o.fallbacks
		err := o.rejected.try(key, func() error { return write(o.message()) })
		switch {
		case errors.Is(err, telegram.ErrFormatting) && !o.fallbacks.plainText:
			o.fallbacks.plainText = true
		case errors.Is(err, telegram.ErrButtonURL) && !o.fallbacks.noLinkButtons:
			o.fallbacks.noLinkButtons = true
		default:
			return err
		}
	}
}

func (o *outgoing) message() telegram.Message {
	content := o.content
	if o.fallbacks.noLinkButtons {
		content = content.WithoutLinkButtons()
	}
	return telegram.Message{
		Text:    content.Text,
		Buttons: content.Buttons,
		Plain:   o.fallbacks.plainText,
		ReplyTo: o.replyTo,
		Silent:  o.silent,
	}
}
