package telegram

import "context"

// Rights are what the bot may do in a chat.
type Rights struct {
	Write  bool
	Topics bool // make topics, if the chat has them
	Admin  bool // without it, privacy mode hides all but commands and replies
}

// Rights asks Telegram what the bot may do in the chat. It is not paced, and
// makes no call for a private chat, where the bot needs no rights.
func (c Chat) Rights(ctx context.Context) (Rights, error) {
	if c.id > 0 {
		return Rights{Write: true, Topics: true, Admin: true}, nil
	}
	var member wireMember
	if err := c.call(ctx, "getChatMember", params{"user_id": c.client.id}, &member); err != nil {
		return Rights{}, err
	}
	admin := member.Status == "administrator"
	unrestricted := admin || member.Status == "member"
	rights := Rights{Write: unrestricted || member.Write, Topics: member.Topics, Admin: admin}
	refusal := ""
	if !rights.Write {
		refusal = "the bot may not send messages"
	}
	c.client.monitor.noteChat(c.id, refusal)
	return rights, nil
}

// HasMember asks Telegram whether a user is in the chat. Telegram promises a right answer
// only if the bot is an admin there. It is not paced, and makes no call for a private chat.
func (c Chat) HasMember(ctx context.Context, user int64) (bool, error) {
	if c.id > 0 {
		return c.id == user, nil
	}
	var member wireMember
	if err := c.call(ctx, "getChatMember", params{"user_id": user}, &member); err != nil {
		return false, err
	}
	return member.isInChat(), nil
}
