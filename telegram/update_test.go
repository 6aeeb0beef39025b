package telegram_test

import (
	"context"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/telegram"
)

var sender = telegram.User{ID: person.ID, Name: person.Name, Username: person.Username}

func TestPressNamesItsMessage(t *testing.T) {
	withRig(t, func(r *rig) {
		m := card
		m.Topic = r.topic(forum)
		shown := r.send(forum, m)
		r.poll(r.keep)
		r.kept()

		id, err := r.server.Press(person, shown, "Done")
		r.must(err)
		want := telegram.Press{ID: id, From: sender, Chat: forum, Message: shown.ID, Topic: m.Topic, Data: "done"}
		if got := *r.kept()[0].Press; got != want {
			r.Errorf("got %+v, want %+v", got, want)
		}

		r.server.DeleteMessage(forum, shown.ID)
		want.ID, want.Topic = r.server.PressData(person, shown, "done"), 0
		if got := *r.kept()[0].Press; got != want {
			r.Errorf("on a deleted message: got %+v, want %+v", got, want)
		}
	})
}

func TestOnlyARealReplyIsOne(t *testing.T) {
	withRig(t, func(r *rig) {
		topic := r.topic(forum)
		ours := r.send(forum, telegram.Message{Text: "<b>card</b>", Buttons: card.Buttons, Topic: topic})
		talk := r.server.Say(person, forum, topic, "talk")
		r.server.Reply(person, ours, "to the bot")
		r.server.Reply(person, talk, "to a person")
		r.poll(r.keep)
		got := r.kept()[1:]

		want := telegram.Incoming{
			ID: talk.ID, Chat: forum, Topic: topic, From: sender,
			Text: "talk", Markdown: "talk", Date: time.Unix(talk.Date.Unix(), 0),
		}
		if !reflect.DeepEqual(*got[0].Message, want) {
			r.Errorf("got %+v, want %+v", *got[0].Message, want)
		}
		for i, want := range []telegram.Replied{
			{ID: ours.ID, Text: "card", Ours: true, Data: []string{"done"}},
			{ID: talk.ID, Text: "talk"},
		} {
			if to := got[i+1].Message.ReplyTo; to == nil || !reflect.DeepEqual(*to, want) {
				r.Errorf("replies to %+v, want %+v", to, want)
			}
		}
	})
}

func TestServiceMessagesAreMarked(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.Migrate(person, group, -1009)
		r.must(r.chat(forum).RenameTopic(r.Context(), r.topic(forum), "renamed"))
		r.server.Say(person, private, 0, "talk")
		r.poll(r.keep)
		got := r.kept()
		if len(got) != 5 || got[0].Message.MigrateTo != -1009 {
			r.Fatalf("got %+v", got)
		}
		for i, u := range got {
			if talk := i == 4; u.Message.Service == talk || u.Message.Private != talk {
				r.Errorf("update %d: %+v", i, u.Message)
			}
		}
	})
}

func TestCommandsForOtherBotsAreRefused(t *testing.T) {
	withRig(t, func(r *rig) {
		r.poll(r.keep)
		for text, want := range map[string][2]string{
			"/inbox":                       {"inbox"},
			"/Mute  owner/repo 2h ":        {"mute", "owner/repo 2h"},
			"/comment@Pager_Bot\none\ntwo": {"comment", "one\ntwo"},
			"/help@pager_bot":              {"help"},
			"/inbox@other_bot":             {},
			"/usr/bin is missing":          {},
			"see /inbox":                   {},
			"/":                            {},
		} {
			r.server.Say(person, forum, 0, text)
			name, argument, ok := r.kept()[0].Message.Command()
			if [2]string{name, argument} != want || ok != (want[0] != "") {
				r.Errorf("%q: got %q, %q, %v", text, name, argument, ok)
			}
		}
		if calls := len(r.server.Calls("getMe")); calls != 1 {
			r.Errorf("asked for its name %d times", calls)
		}
	})
}

func TestCommandWaitsUntilTheBotKnowsItsName(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.Inject(fakegram.Fault{Method: "getMe", Times: 1, Effect: fakegram.BadGateway()})
		r.server.Say(person, forum, 0, "/help@pager_bot")
		r.poll(r.keep)
		if _, _, ok := r.kept()[0].Message.Command(); !ok {
			r.Error("the command was lost")
		}
	})
}

func TestAPhotoOrStickerIsAReplyWithoutText(t *testing.T) {
	withRig(t, func(r *rig) {
		ours := r.send(forum, card)
		r.server.ReplyPhoto(person, ours, "a caption")
		r.server.ReplySticker(person, ours)
		r.poll(r.keep)
		got := r.kept()
		if len(got) != 2 {
			r.Fatalf("got %d updates, want 2", len(got))
		}
		for _, u := range got {
			if m := u.Message; m.Text != "" || m.Markdown != "" || m.Service || m.ReplyTo.ID != ours.ID {
				r.Errorf("got %+v", m)
			}
		}
	})
}

func TestAHandlersPanicIsLoggedWithoutItsValue(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.Say(person, forum, 0, "a private word")
		r.poll(func(_ context.Context, u telegram.Update) error { panic(u.Message.Text) })
		pass(time.Second)
		if log := r.log.String(); strings.Contains(log, "private word") || !strings.Contains(log, "update_test.go") {
			r.Errorf("want the stack and not the text in the log:\n%s", log)
		}
	})
}
