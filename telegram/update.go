package telegram

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"runtime/debug"
	"strings"
	"time"
)

// Update is something that happened in a chat. Exactly one of Press,
// Message and Block is set.
type Update struct {
	// ID is the same each time an update is delivered. Ids can restart lower,
	// so tell repeats by equality, not by order.
	ID      int64
	Press   *Press
	Message *Incoming
	Block   *Block
}

// Block says that someone has blocked the bot in their private chat, or unblocked it.
type Block struct {
	User    int64
	Blocked bool
}

// User is a person or a bot.
type User struct {
	ID       int64
	Name     string // first and last name: outside text
	Username string // without the @; may be empty
	Bot      bool   // also true for an anonymous admin or someone posting as a channel
}

// Press is a press on a button. Each needs a [Client.Answer].
type Press struct {
	ID      string
	From    User
	Chat    int64
	Message int64
	Topic   int64  // 0 in the main view, or if Telegram no longer has the message
	Data    string // comes from the person's app: it need not be that of any button
}

// Incoming is a message that the bot received.
type Incoming struct {
	ID      int64
	Chat    int64
	Private bool  // the chat is between one person and the bot
	Topic   int64 // 0 in the main view
	From    User
	Text    string // empty for a photo, a sticker and the like
	Date    time.Time
	ReplyTo *Replied // nil unless the sender really replied to a message

	// Markdown is Text with its formatting and links, as GitHub Markdown.
	// What has no formatting is as it was typed.
	Markdown string

	// Service marks a message from Telegram itself, such as "topic created" or
	// "member joined". The bot gets those that it caused too.
	Service   bool
	MigrateTo int64 // the chat's new id, on the message that the group became a supergroup

	bot              string // our username, if Text is a command that names a bot
	argumentMarkdown string
}

// Replied is the message that another replies to.
type Replied struct {
	ID   int64
	Text string   // without markup
	Ours bool     // this bot sent it
	Data []string // the callback data of its buttons, row by row
}

// commandLine matches a command. Its groups are the name, the bot that it is for, and the argument.
var commandLine = regexp.MustCompile(`(?s)^/(\w{1,64})(?:@(\w+))?(?:[\s\pZ](.*))?$`)

// argumentStart is where FindStringSubmatchIndex puts the start of the third group.
const argumentStart = 2 * 3

// Command parses a message such as "/mute@this_bot owner/repo 2h" into its
// name, in lower case and without the slash, and the trimmed rest. It reports
// false for other text and for a command addressed to another bot.
func (m *Incoming) Command() (name, argument string, ok bool) {
	parts := commandLine.FindStringSubmatch(m.Text)
	if parts == nil {
		return "", "", false
	}
	if addressee := parts[2]; addressee != "" && !strings.EqualFold(addressee, m.bot) {
		return "", "", false
	}
	return strings.ToLower(parts[1]), strings.TrimSpace(parts[3]), true
}

// CommandMarkdown returns the argument of a command as GitHub Markdown, or "".
func (m *Incoming) CommandMarkdown() string { return m.argumentMarkdown }

// Handler takes one update. Returning nil confirms it to Telegram. An error
// means that it could not be stored: it will come again, and those behind it
// wait. A handler that panics is logged and its update passed over. After a
// restart a confirmed update may come again too.
type Handler = func(context.Context, Update) error

// deliver hands raw to handle if it is an [Update]. It returns the
// update's id, 0 if even that is unreadable, and an error only if the update
// should come again.
func (c *Client) deliver(ctx context.Context, raw []byte, handle Handler) (id int64, err error) {
	var wire wireUpdate
	if err := json.Unmarshal(raw, &wire); err != nil { // the fields that fit are still decoded
		c.log.Warn("Passed over an unreadable Telegram update", "update", wire.ID, "error", err)
		return wire.ID, nil
	}
	u := wire.update(c.id)
	if u.Message == nil && u.Press == nil && u.Block == nil {
		return u.ID, nil
	}
	if u.Message != nil {
		if err := c.addBotUsername(ctx, u.Message); err != nil {
			return u.ID, fmt.Errorf("update %d: %w", u.ID, err)
		}
	}
	if err := c.callHandler(ctx, u, handle); err != nil {
		return u.ID, fmt.Errorf("update %d: %w", u.ID, err)
	}
	return u.ID, nil
}

// addBotUsername lets m tell a command for this bot from one for another. It asks
// Telegram for the bot's username the first time that one is needed.
func (c *Client) addBotUsername(ctx context.Context, m *Incoming) error {
	if parts := commandLine.FindStringSubmatch(m.Text); parts == nil || parts[2] == "" {
		return nil
	}
	if c.username.Load() == nil {
		if _, err := c.Me(ctx); err != nil {
			return err
		}
	}
	m.bot = *c.username.Load()
	return nil
}

// callHandler runs handle. An update that makes it panic counts as handled. Otherwise
// Telegram would deliver it again for a day, and hold up those behind it.
func (c *Client) callHandler(ctx context.Context, u Update, handle Handler) error {
	defer func() {
		if recover() != nil { // the value is not logged: it may quote what someone wrote
			c.log.Error("Passed over a Telegram update whose handler panicked", "update", u.ID, "stack", string(debug.Stack()))
		}
	}()
	return handle(ctx, u)
}
