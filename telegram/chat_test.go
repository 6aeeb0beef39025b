package telegram_test

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/telegram"
)

func TestNewMakesNoCall(t *testing.T) {
	withRig(t, func(r *rig) {
		if calls := r.server.Calls(); len(calls) != 0 {
			r.Errorf("calls = %v", calls)
		}
	})
}

func TestWorksOverASocket(t *testing.T) {
	server := httptest.NewServer(fakegram.New(fakegram.Token))
	defer server.Close()
	me, err := telegram.New(telegram.Config{Token: fakegram.Token, APIURL: server.URL}).Me(t.Context())
	if err != nil || me.Username != fakegram.BotUsername || me.ID != 7000000001 {
		t.Errorf("Me = %+v, %v", me, err)
	}
}

func TestSendShowsEveryPartOfAMessage(t *testing.T) {
	withRig(t, func(r *rig) {
		topic := r.topic(forum)
		first := r.send(forum, telegram.Message{Text: "first", Topic: topic})
		got := r.send(forum, telegram.Message{
			Text:    telegram.Bold("a &lt; b"),
			Buttons: [][]telegram.Button{{{Label: "Done", Data: "d"}}, nil, {{Label: "Open", URL: "https://example.com"}}},
			Topic:   topic, ReplyTo: first.ID, Silent: true,
		})
		if got.Text != "a < b" || len(got.Find("bold")) != 1 || got.Topic != topic || got.ReplyTo != first.ID ||
			!got.Silent || got.Preview || !slices.Equal(got.Labels(), []string{"Done", "Open"}) {
			r.Errorf("shown as %+v", got)
		}
	})
}

func TestSentSaysWhereTheMessageLanded(t *testing.T) {
	withRig(t, func(r *rig) {
		m := telegram.Message{Text: "x", Topic: r.topic(forum)}
		if sent, err := r.chat(forum).Send(r.Context(), m); err != nil || sent.Topic != m.Topic {
			r.Errorf("in a topic: %+v, %v", sent, err)
		}
		r.server.SetTopics(forum, false)
		m.ReplyTo = r.send(forum, hello).ID
		if sent, err := r.chat(forum).Send(r.Context(), m); err != nil || sent.Topic != 0 {
			r.Errorf("as a reply with topics off: %+v, %v", sent, err)
		}
	})
}

func TestTopicOneIsTheMainView(t *testing.T) {
	withRig(t, func(r *rig) {
		if m := r.send(forum, telegram.Message{Text: "x", Topic: 1}); m.Topic != 0 {
			r.Errorf("it landed in topic %d", m.Topic)
		}
	})
}

func TestReplyToADeletedMessageIsStillSent(t *testing.T) {
	withRig(t, func(r *rig) {
		gone := r.send(forum, hello)
		r.server.DeleteMessage(forum, gone.ID)
		r.must(r.try(forum, telegram.Message{Text: "x", ReplyTo: gone.ID}))
	})
}

func TestPlainFormAlwaysFitsAndStaysText(t *testing.T) {
	withRig(t, func(r *rig) {
		text := "<b>a &lt; b " + telegram.Code("@someone /mute") + telegram.HTML(strings.Repeat(" /usr/bin", 1000))
		got := r.send(forum, telegram.Message{Text: text, Plain: true})
		if !strings.HasPrefix(got.Text, "a < b @\u2060someone") || !strings.HasSuffix(got.Text, "…") || len(got.Entities) != 0 {
			r.Errorf("shown as %.40q with %+v", got.Text, got.Entities)
		}
	})
}

func TestChangingNothingSucceeds(t *testing.T) {
	withRig(t, func(r *rig) {
		chat, id, topic := r.chat(forum), r.send(forum, card).ID, r.topic(forum)
		for range 2 {
			r.must(chat.Edit(r.Context(), id, telegram.Message{Text: "new", Buttons: card.Buttons}))
			r.must(chat.RenameTopic(r.Context(), topic, "renamed"))
		}
		for range 2 {
			r.must(chat.RemoveButtons(r.Context(), id))
		}
		if got := r.server.Message(forum, id); got.Text != "new" || got.Edits != 2 || got.Buttons != nil {
			r.Errorf("shown as %+v", got)
		}
		if name := r.server.Topics(forum)[0].Name; name != "renamed" {
			r.Errorf("the topic is named %q", name)
		}
	})
}

func TestReactAndDelete(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.send(forum, hello).ID
		for _, emoji := range []string{"👀", ""} {
			r.must(r.chat(forum).React(r.Context(), id, emoji))
			if got := r.server.Message(forum, id).Reaction; got != emoji {
				r.Errorf("reaction = %q, want %q", got, emoji)
			}
		}
		r.must(r.chat(forum).Delete(r.Context(), id))
		if shown := r.server.Shown(forum); len(shown) != 0 {
			r.Errorf("still shown: %+v", shown)
		}
	})
}

func TestInfoTellsTopicsAndPublicChats(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.ChangeChat(forum, func(c *fakegram.Chat) { c.Username = "open_forum" })
		r.server.ChangeChat(private, func(c *fakegram.Chat) { c.Username, c.Topics = person.Username, true })
		for id, want := range map[int64]telegram.ChatInfo{
			forum:   {Type: "supergroup", Title: "Forum", Topics: true, Public: true},
			group:   {Type: "group", Title: "Group"},
			private: {Type: "private", Topics: true},
		} {
			if got, err := r.chat(id).Info(r.Context()); got != want || err != nil {
				r.Errorf("Info = %+v, %v; want %+v", got, err, want)
			}
		}
	})
}

func TestAnswerIsCutAndNeverPaced(t *testing.T) {
	withRig(t, func(r *rig) {
		m := r.send(forum, card)
		r.server.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.Flood(1 << 40)})
		r.wantLimit(r.try(forum, hello))
		press := r.server.PressData(person, m, "done")
		r.must(r.client.Answer(r.Context(), press, strings.Repeat("é", 500), true))
		if a, _ := r.server.Answer(press); a.After != 0 || !a.Alert || utf8.RuneCountInString(a.Text) != 200 {
			r.Errorf("answer = %+v", a)
		}
	})
}

func TestSetCommands(t *testing.T) {
	withRig(t, func(r *rig) {
		r.must(r.client.SetCommands(r.Context(), []telegram.Command{{Name: "inbox", Description: "What is open"}}))
		if got := r.server.Commands(); !slices.Equal(got, []fakegram.Command{{Name: "inbox", Description: "What is open"}}) {
			r.Errorf("commands = %v", got)
		}
	})
}

func TestPrivateChatsCanHaveTopics(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.SetTopics(private, true)
		m := telegram.Message{Text: "x", Topic: r.topic(private)}
		if got := r.send(private, m); got.Topic != m.Topic {
			r.Errorf("landed in topic %d, want %d", got.Topic, m.Topic)
		}
		r.server.SetTopics(private, false)
		r.wantOnly(r.try(private, m), telegram.ErrTopicGone)
	})
}
