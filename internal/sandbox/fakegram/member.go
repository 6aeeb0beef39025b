package fakegram

import (
	"strings"
	"time"
)

// The rights that the Bot API lists for an admin, and for a member who is restricted.
const (
	adminRights = "can_manage_chat can_delete_messages can_manage_video_chats can_restrict_members can_promote_members " +
		"can_change_info can_invite_users can_post_stories can_edit_stories can_delete_stories can_pin_messages can_manage_topics"
	memberRights = "can_send_messages can_send_audios can_send_documents can_send_photos can_send_videos can_send_video_notes " +
		"can_send_voice_notes can_send_polls can_send_other_messages can_add_web_page_previews can_react_to_messages " +
		"can_edit_tag can_change_info can_invite_users can_pin_messages can_manage_topics"
)

// A groupMember is someone whom a group knows.
type groupMember struct {
	user User
	left bool
}

// Join puts people in a group. Only getChatMember cares: anyone can write and press in any chat.
func (s *Server) Join(chat int64, users ...User) {
	defer s.change()()
	for _, u := range users {
		s.chat(chat).people[u.ID] = groupMember{user: u}
	}
}

// Leave takes a person out of a group. The bot is not told.
func (s *Server) Leave(chat int64, u User) {
	defer s.change()()
	s.chat(chat).people[u.ID] = groupMember{user: u, left: true}
}

// Start has a person press Start in their private chat with the bot. Before that, the
// chat is not found.
func (s *Server) Start(u User) Message {
	unlock := s.change()
	if s.chats[u.ID] == nil {
		s.chats[u.ID] = &chat{Chat: Private(u.ID)}
	}
	unlock()
	return s.Say(u, u.ID, 0, "/start")
}

// SetBlocked has a person block or unblock the bot. Unlike [Server.Kick], it tells the bot.
func (s *Server) SetBlocked(u User, blocked bool) {
	defer s.change()()
	c := s.chat(u.ID)
	c.Kicked = blocked
	before := object{"status": "member", "user": s.bot.wire()}
	after := object{"status": "kicked", "user": s.bot.wire(), "until_date": 0}
	if !blocked {
		before, after = after, before
	}
	s.queue.add("my_chat_member", c.ID, object{
		"chat": c.wire(), "from": u.wire(), "date": time.Now().Unix(), "old_chat_member": before, "new_chat_member": after,
	})
}

func (s *Server) getChatMember(p Params) *reply {
	c, refusal := s.targetChat(p)
	if refusal != nil {
		return refusal
	}
	if p.Int("user_id") != s.bot.ID {
		return c.personAsMember(p.Int("user_id"))
	}
	member := object{"status": "member"}
	switch {
	case c.Kind != KindPrivate && c.botIsAdmin():
		member = object{"status": "administrator", "can_be_edited": false, "is_anonymous": false}
		for right := range strings.FieldsSeq(adminRights) {
			member[right] = true
		}
		member["can_manage_topics"] = c.managesTopics()
	case c.Kind != KindPrivate && c.Role == Muted:
		member = object{"status": "restricted", "is_member": true, "until_date": 0}
		for right := range strings.FieldsSeq(memberRights) {
			member[right] = false
		}
	}
	member["user"] = s.bot.wire()
	return success(member)
}

func (c *chat) personAsMember(id int64) *reply {
	p, known := c.people[id]
	switch {
	case !known:
		return badRequest("member not found")
	case p.left:
		return success(object{"status": "left", "user": p.user.wire()})
	default:
		return success(object{"status": "member", "user": p.user.wire()})
	}
}
