package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	maxTopicName = 128
	generalTopic = 1 // the main view's id in links, which a send must not name
)

// Chat writes to one chat at one priority. It is a small value: make one per use.
//
// Sending, editing, deleting, reacting and changing a topic are writes. Each is at most
// one HTTP request, and waits inside the call for its turn: one a second in a chat, and
// 30 a second overall. A group (a negative id) also has a sliding window of 20 writes a
// minute, of which each [Priority] may fill a share. [Config.Rate] replaces all of this
// with a window for every chat.
//
// A write is not made, and returns a [*LimitError], if
//
//   - its priority's share of the window is full,
//   - Telegram's retry_after for the chat has not passed yet, or
//   - concurrent writes have taken the turns of the next five seconds.
//
// It is the caller's job to decide which write goes next.
//
// Network delays cannot make writes exceed the window. They can make concurrent writes
// arrive less than a second apart, but not writes that are made one at a time.
type Chat struct {
	client   *Client
	id       int64
	priority Priority
}

// Chat returns the chat with the given id. It makes no call.
func (c *Client) Chat(id int64, p Priority) Chat { return Chat{client: c, id: id, priority: p} }

// ID returns the chat's id.
func (c Chat) ID() int64 { return c.id }

// PerMinute returns how many writes of this priority fit in a minute.
func (c Chat) PerMinute() int {
	return cmp.Or(c.client.pacer.slots(c.id, c.priority), int(time.Minute/chatGap))
}

// Sent names a message that Telegram shows.
type Sent struct {
	ID int64
	// Topic is where the message landed, 0 for the main view. Compare it with
	// the topic asked for: a group whose topics were turned off takes the
	// message without complaint.
	Topic int64
}

// Send posts m. After [ErrUnavailable] the message may be in the chat all the same.
func (c Chat) Send(ctx context.Context, m Message) (sent Sent, err error) {
	err = c.client.withTimesIfKnown(m, func(m Message) (err error) {
		sent, err = c.send(ctx, m)
		return err
	})
	return sent, err
}

func (c Chat) send(ctx context.Context, m Message) (Sent, error) {
	p := m.content()
	if m.Topic != 0 && m.Topic != generalTopic {
		p["message_thread_id"] = m.Topic
	}
	if m.ReplyTo != 0 {
		p["reply_parameters"] = params{"message_id": m.ReplyTo, "allow_sending_without_reply": true}
	}
	if m.Silent {
		p["disable_notification"] = true
	}
	var sent wireMessage
	if err := c.write(ctx, "sendMessage", p, &sent); err != nil {
		return Sent{}, err
	}
	if sent.ID == 0 {
		return Sent{}, fmt.Errorf("sendMessage: %w: the result names no message", ErrUnavailable)
	}
	return Sent{ID: sent.ID, Topic: sent.topic()}, nil
}

// Edit replaces a message's text and buttons with m's; its Topic, ReplyTo and
// Silent play no part. An edit that changes nothing succeeds.
func (c Chat) Edit(ctx context.Context, message int64, m Message) error {
	return c.client.withTimesIfKnown(m, func(m Message) error {
		p := m.content()
		p["message_id"] = message
		return c.write(ctx, "editMessageText", p, nil)
	})
}

// RemoveButtons removes a message's buttons and keeps its text. It succeeds if there were no buttons.
func (c Chat) RemoveButtons(ctx context.Context, message int64) error {
	return c.write(ctx, "editMessageReplyMarkup", params{"message_id": message, "reply_markup": keyboard(nil)}, nil)
}

// Delete removes a message. It returns [ErrMessageGone] if someone already
// has, and [ErrCannotDelete] once the message is 48 hours old.
func (c Chat) Delete(ctx context.Context, message int64) error {
	return c.write(ctx, "deleteMessage", params{"message_id": message}, nil)
}

// React sets the bot's reaction to a message, or clears it if emoji is empty.
// Telegram takes only some emoji: 👀, 👍 and 👌, for instance, but not ✅ or ❌.
func (c Chat) React(ctx context.Context, message int64, emoji string) error {
	reaction := []params{}
	if emoji != "" {
		reaction = append(reaction, params{"type": "emoji", "emoji": emoji})
	}
	return c.write(ctx, "setMessageReaction", params{"message_id": message, "reaction": reaction}, nil)
}

// CreateTopic makes a topic and returns its id. The name is plain text, cut to
// 128 characters. After [ErrUnavailable] the topic may exist all the same.
func (c Chat) CreateTopic(ctx context.Context, name string) (int64, error) {
	var topic struct {
		ID int64 `json:"message_thread_id"`
	}
	p := params{"name": Cut(clean(name), maxTopicName)}
	if err := c.write(ctx, "createForumTopic", p, &topic); err != nil {
		return 0, err
	}
	if topic.ID == 0 {
		return 0, fmt.Errorf("createForumTopic: %w: the result names no topic", ErrUnavailable)
	}
	return topic.ID, nil
}

// RenameTopic names a topic as CreateTopic does. Giving it the name it has
// succeeds, which makes this the way to check for [ErrTopicGone].
func (c Chat) RenameTopic(ctx context.Context, topic int64, name string) error {
	return c.write(ctx, "editForumTopic", params{"message_thread_id": topic, "name": Cut(clean(name), maxTopicName)}, nil)
}

// ChatInfo describes a chat.
type ChatInfo struct {
	Type   string // "private", "group", "supergroup" or "channel"
	Title  string // empty for a private chat
	Topics bool   // topics are turned on; the bot may still lack the right to make them
	Public bool   // a group or channel with a username, which anyone can read
}

// Info asks Telegram about the chat. It is not paced. It makes one request, or
// two for a private chat, where topics are a setting of the bot.
func (c Chat) Info(ctx context.Context) (ChatInfo, error) {
	var chat wireChat
	if err := c.call(ctx, "getChat", params{}, &chat); err != nil {
		return ChatInfo{}, err
	}
	if !chat.private() {
		return ChatInfo{Type: chat.Type, Title: chat.Title, Topics: chat.IsForum, Public: chat.Username != ""}, nil
	}
	c.client.monitor.noteChat(c.id, "")
	me, err := c.client.Me(ctx)
	if err != nil {
		return ChatInfo{}, err
	}
	return ChatInfo{Type: chat.Type, Topics: me.Topics}, nil
}

// write makes a paced call. One that changes nothing succeeds.
func (c Chat) write(ctx context.Context, method string, p params, result any) error {
	err := c.client.pacer.do(ctx, c.id, c.priority, func() error { return c.call(ctx, method, p, result) })
	if err != nil && !errors.Is(err, errNotModified) {
		return err
	}
	c.client.monitor.noteChat(c.id, "")
	return nil
}

// call makes a call about the chat, without pacing, and notes if the chat refuses the bot.
func (c Chat) call(ctx context.Context, method string, p params, result any) error {
	p["chat_id"] = c.id
	err := c.client.call(ctx, method, p, result)
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Is(ErrChatRefused) {
		c.client.monitor.noteChat(c.id, refusal.Error())
	}
	return err
}
