package fakegram_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

func TestAChatsSettingsDecideItsRefusals(t *testing.T) {
	const forbidden = "Forbidden: "
	for _, tc := range []struct {
		chat   int64
		set    fakegram.Chat
		method string
		want   string
	}{
		{forum, fakegram.Chat{Kicked: true}, "sendMessage", forbidden + "bot was kicked from the supergroup chat"},
		{group, fakegram.Chat{Kicked: true}, "getChat", forbidden + "bot was kicked from the group chat"},
		{private, fakegram.Chat{Kicked: true}, "sendMessage", forbidden + "bot was blocked by the user"},
		{private, fakegram.Chat{Forbidden: fakegram.NotStarted}, "sendMessage", forbidden + "bot can't initiate conversation with a user"},
		{private, fakegram.Chat{Forbidden: fakegram.Deactivated}, "sendMessage", forbidden + "user is deactivated"},
		{group, fakegram.Chat{Forbidden: fakegram.NotInGroup}, "sendMessage", forbidden + "bot is not a member of the group chat"},
		{forum, fakegram.Chat{Forbidden: fakegram.NotInSupergroup}, "sendMessage", forbidden + "bot is not a member of the supergroup chat"},
		{group, fakegram.Chat{Forbidden: fakegram.GroupDeleted}, "sendMessage", forbidden + "the group chat was deleted"},
		{forum, fakegram.Chat{Role: fakegram.Muted}, "sendMessage", bad + "not enough rights to send text messages to the chat"},
		{forum, fakegram.Chat{Role: fakegram.Moderator}, "createForumTopic", bad + "not enough rights to create a topic"},
		{forum, fakegram.Chat{Role: fakegram.Moderator}, "deleteMessage", ""},
		{forum, fakegram.Chat{Role: fakegram.Member}, "deleteMessage", bad + "message can't be deleted"},
		{forum, fakegram.Chat{NoReactions: true}, "setMessageReaction", bad + "REACTION_INVALID"},
		{forum, fakegram.Chat{}, "setMessageReaction", ""},
		{forum, fakegram.Chat{}, "editForumTopic", bad + "invalid forum topic identifier specified"},
		{group, fakegram.Chat{}, "createForumTopic", bad + "the chat is not a forum"},
	} {
		inRig(t, func(r *rig) {
			talk := r.Say(person, tc.chat, 0, "talk")
			r.ChangeChat(tc.chat, func(c *fakegram.Chat) {
				c.Kicked = tc.set.Kicked
				c.Forbidden = tc.set.Forbidden
				c.Role = tc.set.Role
				c.NoReactions = tc.set.NoReactions
			})
			r.want(tc.want, tc.method, obj{
				"chat_id": tc.chat, "text": "x", "name": "x", "message_id": talk.ID, "reaction": []obj{{"type": "emoji", "emoji": "👀"}},
			})
		})
	}
}

func TestAModeratorIsAnAdminWhoCannotTouchOthersTopics(t *testing.T) {
	inRig(t, func(r *rig) {
		topic := r.CreateTopic(person, forum, "theirs")
		r.CloseTopic(person, forum, topic)
		r.ChangeChat(forum, func(c *fakegram.Chat) { c.Role = fakegram.Moderator })
		params := obj{"chat_id": forum, "message_thread_id": topic, "name": "x", "text": "x", "user_id": 7000000001}
		r.want(bad+"not enough rights to edit the topic", "editForumTopic", params)
		r.want(bad+"TOPIC_CLOSED", "sendMessage", params)
		member := string(r.want("", "getChatMember", params).Result)
		if !strings.Contains(member, `"administrator"`) || !strings.Contains(member, `"can_manage_topics":false`) {
			r.Errorf("the member is %s", member)
		}
	})
}

func TestAMethodThatIsNotServedCanStillBeRefused(t *testing.T) {
	inRig(t, func(r *rig) {
		r.Inject(fakegram.Fault{
			Method: "pinChatMessage", Effect: fakegram.Refuse(http.StatusBadRequest, bad+"message to pin not found"),
		})
		r.want(bad+"message to pin not found", "pinChatMessage", nil)
	})
}
