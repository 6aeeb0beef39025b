package fakegram_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

const bad = "Bad Request: "

func TestSendIsCheckedAsTelegramChecksIt(t *testing.T) {
	link := `<a href="https://example.com/` + strings.Repeat("x", 1000) + `">x</a>`
	for _, tc := range []struct {
		change obj
		want   string
	}{
		{obj{"text": "<b>" + strings.Repeat("😀", 4096) + "</b> "}, ""},
		{obj{"text": strings.Repeat("x", 4097)}, bad + "message is too long"},
		{obj{"text": strings.Repeat("<b></b>", 5000)}, bad + "text is too long"},
		{obj{"text": strings.Repeat(link, 10)}, bad + "ENTITIES_TOO_LONG"},
		{obj{"text": ""}, bad + "message text is empty"},
		{obj{"text": "<b> </b>"}, bad + "text must be non-empty"},
		{obj{"text": "a < b", "parse_mode": ""}, ""},
		{obj{"text": "a < b", "chat_id": 404}, bad + `can't parse entities: Unsupported start tag "" at byte offset 2`},
		{obj{"chat_id": 404}, bad + "chat not found"},
		{obj{"chat_id": ""}, bad + "chat_id is empty"},
		{obj{"message_thread_id": 1}, bad + "message thread not found"},
		{obj{"message_thread_id": 7, "chat_id": group}, ""},
		{obj{"message_thread_id": 7, "chat_id": private}, bad + "message thread not found"},
		{obj{"reply_to_message_id": 99}, bad + "message to be replied not found"},
		{obj{"reply_markup": obj{"inline_keyboard": nil}}, bad + `field "inline_keyboard" must be of type Array`},
		{
			obj{"reply_markup": keyboard(obj{"text": "x"})},
			bad + "can't parse inline keyboard button: Text buttons are unallowed in the inline keyboard",
		},
		{obj{"reply_markup": keyboard(obj{"text": "x", "callback_data": strings.Repeat("é", 33)})}, bad + "BUTTON_DATA_INVALID"},
		{
			obj{"reply_markup": keyboard(obj{"text": "x", "url": "http://nodot"})},
			bad + "inline keyboard button URL 'http://nodot' is invalid: Wrong HTTP URL",
		},
		{
			obj{"reply_markup": keyboard(obj{"text": "x", "url": "ftp://a.test"})},
			bad + "inline keyboard button URL 'ftp://a.test' is invalid: Unsupported URL protocol",
		},
	} {
		inRig(t, func(r *rig) {
			r.CreateTopic(person, forum, "first")
			params := obj{"chat_id": forum, "text": "x", "parse_mode": "HTML"}
			maps.Copy(params, tc.change)
			r.want(tc.want, "SENDmessage", params)
		})
	}
}

func TestOnlyTheTokenAndKnownMethodsWork(t *testing.T) {
	inRig(t, func(r *rig) {
		r.want("Not Found: method not found", "sendDice", nil)
		r.SetToken("1:other")
		r.want("Unauthorized", "getMe", nil)
	})
}

func TestButtonsPastTheEighthOfARowAreLost(t *testing.T) {
	inRig(t, func(r *rig) {
		r.want("", "sendMessage", obj{
			"chat_id": forum, "text": "x",
			"reply_markup": keyboard(slices.Repeat([]obj{{"text": "x", "callback_data": "x"}}, 9)...),
		})
		if labels := r.Shown(forum)[0].Labels(); len(labels) != 8 {
			r.Errorf("labels = %q", labels)
		}
	})
}

func TestEditsMustChangeAnOwnMessage(t *testing.T) {
	inRig(t, func(r *rig) {
		before := r.send(forum, 0)
		theirs := r.Say(person, forum, 0, "talk")
		edit := obj{"chat_id": forum, "message_id": before.ID, "text": "card"}
		r.want("", "editMessageText", edit) // the buttons go
		if a := r.call("editMessageText", edit); !strings.Contains(a.Description, "message is not modified") {
			r.Errorf("the same edit again: %+v", a)
		}
		if after := r.Message(forum, before.ID); after.Edits != 1 || after.Buttons != nil || before.Buttons == nil {
			r.Errorf("before %+v, after %+v", before, after)
		}
		r.DeleteMessage(forum, before.ID)
		r.want(bad+"message to edit not found", "editMessageText", edit)
		edit["message_id"] = theirs.ID
		r.want(bad+"message can't be edited", "editMessageText", edit)
	})
}

func TestDeletingEndsAfter48Hours(t *testing.T) {
	inRig(t, func(r *rig) {
		remove := func(want string, chat, id int64) {
			r.want(want, "deleteMessage", obj{"chat_id": chat, "message_id": id})
		}
		early := r.send(forum, 0)
		late := r.send(forum, 0)
		inGroup := r.send(group, 0)
		remove(bad+"message can't be deleted", forum, r.CreateTopic(person, forum, "x"))
		time.Sleep(48*time.Hour - time.Second)
		remove("", forum, early.ID)
		time.Sleep(time.Second)
		remove(bad+"message can't be deleted", forum, late.ID)
		remove(bad+"message can't be deleted for everyone", group, inGroup.ID)
	})
}

func TestLifeOfATopic(t *testing.T) {
	inRig(t, func(r *rig) {
		r.want(bad+"name must be non-empty", "createForumTopic", obj{"chat_id": forum, "name": " \n"})
		r.want("", "createForumTopic", obj{"chat_id": forum, "name": "a \n b" + strings.Repeat("é", 200)})
		topic := r.Topics(forum)[0]
		if topic.Name != "a b"+strings.Repeat("é", 125) || r.Pending() != 1 {
			r.Errorf("topic %+v, %d updates", topic, r.Pending())
		}
		rename := obj{"chat_id": forum, "message_thread_id": topic.ID, "name": topic.Name}
		r.want(bad+"TOPIC_NOT_MODIFIED", "editForumTopic", rename)

		r.ChangeChat(forum, func(c *fakegram.Chat) { c.Role = fakegram.Member })
		r.CloseTopic(person, forum, topic.ID)
		m := r.send(forum, topic.ID) // its maker still may

		r.DeleteTopic(forum, topic.ID)
		r.want(bad+"TOPIC_ID_INVALID", "editForumTopic", rename)
		r.want(bad+"message thread not found", "sendMessage", obj{"chat_id": forum, "message_thread_id": topic.ID, "text": "x"})
		if !r.Message(forum, m.ID).Deleted {
			r.Error("its message outlived it")
		}
	})
}

func TestRateLimits(t *testing.T) {
	for _, tc := range []struct {
		name       string
		chat       func(i int64) int64
		gap        time.Duration
		fit, retry int64
	}{
		{"group", func(int64) int64 { return forum }, time.Second, 20, 40},
		{"one chat", func(int64) int64 { return private }, 0, 6, 5},
		{"overall", func(i int64) int64 { return i + 1 }, 0, 30, 1},
	} {
		inRig(t, func(r *rig) {
			r.SetLimits(true)
			send := func(i int64) answer {
				r.AddChat(fakegram.Private(i + 1))
				return r.call("sendMessage", obj{"chat_id": tc.chat(i), "text": "x"})
			}
			for i := range tc.fit {
				send(i)
				time.Sleep(tc.gap)
			}
			if a := send(tc.fit); a.Parameters["retry_after"] != tc.retry || r.Floods() != 1 {
				r.Errorf("%s: %+v, %d floods", tc.name, a, r.Floods())
			}
			time.Sleep(time.Duration(tc.retry) * time.Second)
			if a := send(tc.fit); a.status != http.StatusOK {
				r.Errorf("%s, after the wait: %+v", tc.name, a)
			}
		})
	}
}

func TestCommandsAreChecked(t *testing.T) {
	inRig(t, func(r *rig) {
		r.want(bad+"BOT_COMMAND_INVALID", "setMyCommands", obj{"commands": []obj{{"command": "Inbox", "description": "x"}}})
		r.want(bad+"BOT_COMMAND_DESCRIPTION_INVALID", "setMyCommands", obj{"commands": []obj{{"command": "inbox"}}})
	})
}
