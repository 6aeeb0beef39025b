package fakegram

import (
	"fmt"
	"net/http"
)

// Kind is a chat's type.
type Kind string

// The kinds of chat.
const (
	KindPrivate    Kind = "private"
	KindGroup      Kind = "group"
	KindSupergroup Kind = "supergroup"
)

// Role is what the bot may do in a group.
type Role int

// The roles.
const (
	Admin     Role = iota // has every right and sees every message
	Member                // may write, and manage only its own topics; sees commands and replies to it
	Muted                 // a Member who may not write
	Moderator             // an Admin without the right to manage topics
)

// ForbiddenReason is a reason, other than [Chat.Kicked], why the bot cannot reach a chat.
type ForbiddenReason string

// The reasons, each as the description of its 403.
const (
	NotStarted      ForbiddenReason = "bot can't initiate conversation with a user"
	Deactivated     ForbiddenReason = "user is deactivated"
	NotInGroup      ForbiddenReason = "bot is not a member of the group chat"
	NotInSupergroup ForbiddenReason = "bot is not a member of the supergroup chat"
	GroupDeleted    ForbiddenReason = "the group chat was deleted"
)

// Chat is a chat's settings. Start from [Forum], [Group] or [Private].
type Chat struct {
	ID        int64
	Kind      Kind
	Title     string
	Username  string // makes a group public
	Topics    bool   // for a private chat, this also shows in getMe
	Role      Role
	Kicked    bool // in a private chat: the person has blocked the bot
	Forbidden ForbiddenReason

	NoReactions bool // its admins allow none
}

// Forum returns a supergroup with topics, in which the bot is an admin.
// Telegram's ids for these look like -1001234567890.
func Forum(id int64) Chat { return Chat{ID: id, Kind: KindSupergroup, Title: "Forum", Topics: true} }

// Group returns a basic group, in which the bot is an admin. Its id is negative.
func Group(id int64) Chat { return Chat{ID: id, Kind: KindGroup, Title: "Group"} }

// Private returns the chat, without topics, with the user who has the given id.
func Private(id int64) Chat { return Chat{ID: id, Kind: KindPrivate, Title: "Private"} }

type chat struct {
	Chat
	migratedTo    int64
	messages      []*Message // a message's id is its index plus one
	topics        []*Topic
	botHasWritten bool
	people        map[int64]groupMember // who is in a group, or has been
}

// AddChat puts the bot in a new, empty chat.
func (s *Server) AddChat(c Chat) {
	defer s.change()()
	s.chats[c.ID] = &chat{Chat: c, people: map[int64]groupMember{}}
}

// ChangeChat changes a chat's settings, except its id. Edit must not use the server.
func (s *Server) ChangeChat(id int64, edit func(*Chat)) {
	defer s.change()()
	edit(&s.chat(id).Chat)
}

// SetTopics turns a chat's topics on or off. Those it has are kept.
func (s *Server) SetTopics(chat int64, on bool) { s.ChangeChat(chat, func(c *Chat) { c.Topics = on }) }

// Kick removes the bot from a group, or blocks it in a private chat.
func (s *Server) Kick(chat int64) { s.ChangeChat(chat, func(c *Chat) { c.Kicked = true }) }

// Readmit undoes [Server.Kick].
func (s *Server) Readmit(chat int64) { s.ChangeChat(chat, func(c *Chat) { c.Kicked = false }) }

// Migrate turns a basic group into an empty supergroup with the id to. The bot
// gets a service message in each, and calls on the old id are refused with the new one.
func (s *Server) Migrate(by User, from, to int64) {
	defer s.change()()
	old := s.chat(from)
	upgraded := &chat{Chat: old.Chat, people: old.people}
	upgraded.ID = to
	upgraded.Kind = KindSupergroup
	s.chats[to] = upgraded
	old.migratedTo = to
	s.postServiceMessage(old, Message{From: by}, "migrate_to_chat_id", to)
	s.postServiceMessage(upgraded, Message{From: by}, "migrate_from_chat_id", from)
}

func (s *Server) chat(id int64) *chat {
	c := s.chats[id]
	if c == nil {
		panic(fmt.Sprintf("fakegram: no chat %d", id))
	}
	return c
}

// targetChat returns the chat that a call names, if the bot can reach it.
func (s *Server) targetChat(p Params) (*chat, *reply) {
	c := s.chats[p.Int("chat_id")]
	switch {
	case p["chat_id"] == "":
		return nil, badRequest("chat_id is empty")
	case c == nil:
		return nil, badRequest("chat not found")
	case c.migratedTo != 0:
		r := badRequest("group chat was upgraded to a supergroup chat")
		r.parameters = object{"migrate_to_chat_id": c.migratedTo}
		return nil, r
	case c.Forbidden != "":
		return nil, refuse(http.StatusForbidden, "Forbidden: "+string(c.Forbidden))
	case c.Kicked && c.Kind == KindPrivate:
		return nil, refuse(http.StatusForbidden, "Forbidden: bot was blocked by the user")
	case c.Kicked:
		return nil, refuse(http.StatusForbidden, fmt.Sprintf("Forbidden: bot was kicked from the %s chat", c.Kind))
	}
	return c, nil
}

func (s *Server) getChat(p Params) *reply {
	c, refusal := s.targetChat(p)
	if refusal != nil {
		return refusal
	}
	info := c.wire()
	info["accent_color_id"] = 0
	info["max_reaction_count"] = 11
	info["accepted_gift_types"] = object{
		"unlimited_gifts": false, "limited_gifts": false, "unique_gifts": false,
		"premium_subscription": false, "gifts_from_channels": false,
	}
	return success(info)
}

// botIsAdmin reports whether the bot sees every message in c and may delete
// any. In a private chat it always does.
func (c *chat) botIsAdmin() bool { return c.managesTopics() || c.Role == Moderator }

// managesTopics reports whether the bot may make topics, and treat others' as its own.
func (c *chat) managesTopics() bool { return c.Kind == KindPrivate || c.Role == Admin }

func (c *chat) wire() object {
	o := object{"id": c.ID, "type": c.Kind}
	setOptional(o, "username", c.Username)
	if c.Kind == KindPrivate {
		setOptional(o, "first_name", c.Title)
	} else {
		setOptional(o, "title", c.Title)
		setOptional(o, "is_forum", c.Topics)
	}
	return o
}
