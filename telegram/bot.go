package telegram

import "context"

const maxAnswer = 200

// Bot is the account that a token belongs to.
type Bot struct {
	User
	Topics bool // its private chats have topics
}

// Me asks Telegram who the bot is, which also proves the token.
func (c *Client) Me(ctx context.Context) (Bot, error) {
	var me struct {
		wireUser
		Topics bool `json:"has_topics_enabled"`
	}
	if err := c.call(ctx, "getMe", nil, &me); err != nil {
		return Bot{}, err
	}
	c.username.Store(&me.Username)
	return Bot{User: me.user(), Topics: me.Topics}, nil
}

// Answer stops the spinner of the press with the given id, and shows text, if
// any, for a moment or as an alert to dismiss. The text is plain and is
// cut to 200 characters. Answer is never paced. Telegram refuses it from about
// 15 seconds after the press.
func (c *Client) Answer(ctx context.Context, press, text string, alert bool) error {
	p := params{"callback_query_id": press, "text": Cut(clean(text), maxAnswer), "show_alert": alert}
	return c.call(ctx, "answerCallbackQuery", p, nil)
}

// Command is an entry in the bot's command menu.
type Command struct {
	Name        string `json:"command"`     // 1 to 32 of a-z, 0-9 and _, without the slash
	Description string `json:"description"` // 1 to 256 characters
}

// SetCommands replaces the bot's command menu.
func (c *Client) SetCommands(ctx context.Context, commands []Command) error {
	return c.call(ctx, "setMyCommands", params{"commands": append([]Command{}, commands...)}, nil)
}
