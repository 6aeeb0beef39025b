package fakegram

import "strings"

// The rights that the Bot API lists for an admin, and for a member who is restricted.
const (
	adminRights = "can_manage_chat can_delete_messages can_manage_video_chats can_restrict_members can_promote_members " +
		"can_change_info can_invite_users can_post_stories can_edit_stories can_delete_stories can_pin_messages can_manage_topics"
	memberRights = "can_send_messages can_send_audios can_send_documents can_send_photos can_send_videos can_send_video_notes " +
		"can_send_voice_notes can_send_polls can_send_other_messages can_add_web_page_previews can_react_to_messages " +
		"can_edit_tag can_change_info can_invite_users can_pin_messages can_manage_topics"
)

// getChatMember knows only the bot: the server keeps no list of people.
func (s *Server) getChatMember(p Params) *reply {
	c, refusal := s.targetChat(p)
	if refusal != nil {
		return refusal
	}
	if p.Int("user_id") != s.bot.ID {
		return badRequest("member not found")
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
