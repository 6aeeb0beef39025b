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
	member, rights := object{"status": "member"}, ""
	switch {
	case c.Kind == KindPrivate:
	case c.botIsAdmin():
		member, rights = object{"status": "administrator", "can_be_edited": false, "is_anonymous": false}, adminRights
	case c.Role == Muted:
		member, rights = object{"status": "restricted", "is_member": true, "until_date": 0}, memberRights
	}
	for right := range strings.FieldsSeq(rights) {
		member[right] = c.managesTopics() || c.botIsAdmin() && right != "can_manage_topics"
	}
	member["user"] = s.bot.wire()
	return success(member)
}
