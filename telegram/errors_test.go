package telegram_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/telegram"
)

var sentinels = []error{
	telegram.ErrFormatting, telegram.ErrButtonURL, telegram.ErrMessageGone, telegram.ErrTopicGone,
	telegram.ErrTopicClosed, telegram.ErrNoTopics, telegram.ErrCannotDelete, telegram.ErrChatRefused,
	telegram.ErrUnauthorized, telegram.ErrConflict, telegram.ErrUnavailable, telegram.ErrCannotEdit, telegram.ErrNoReaction,
}

// wantOnly checks that err matches want and no other sentinel, and that it
// shows neither the token nor the word "private", which tests put in their text.
func (r *rig) wantOnly(err, want error) {
	r.Helper()
	if err == nil {
		r.Fatalf("no error, want %v", want)
	}
	for _, s := range sentinels {
		if got := errors.Is(err, s); got != errors.Is(want, s) {
			r.Errorf("errors.Is(%q, %q) = %v", err, s, got)
		}
	}
	r.wantNoToken(fmt.Sprintf("%v %+v", err, err))
	if strings.Contains(err.Error(), "private") {
		r.Errorf("%q quotes our text", err)
	}
}

func (r *rig) setRole(role fakegram.Role) {
	r.server.ChangeChat(forum, func(c *fakegram.Chat) { c.Role = role })
}

func withURL(target string) telegram.Message {
	return telegram.Message{Text: "x", Buttons: [][]telegram.Button{{{Label: "Open", URL: target}}}}
}

func TestEachRefusalHasItsSentinelAndQuotesNothing(t *testing.T) {
	long := telegram.Message{Text: telegram.HTML(strings.Repeat("x", 4097))}
	create := func(r *rig, chat int64) error {
		_, err := r.chat(chat).CreateTopic(r.Context(), "x")
		return err
	}
	for _, tc := range []struct {
		name string
		want error
		call func(*rig) error
	}{
		{"unknown tag", telegram.ErrFormatting, func(r *rig) error {
			return r.try(forum, telegram.Message{Text: `<private"private>`})
		}},
		{"unmatched tag", telegram.ErrFormatting, func(r *rig) error {
			return r.try(forum, telegram.Message{Text: "<b>x</private>"})
		}},
		{"long send", telegram.ErrFormatting, func(r *rig) error { return r.try(forum, long) }},
		{"long edit", telegram.ErrFormatting, func(r *rig) error {
			return r.chat(forum).Edit(r.Context(), r.send(forum, hello).ID, long)
		}},
		{"button URL", telegram.ErrButtonURL, func(r *rig) error {
			return r.try(forum, withURL("http://private/it's' private"))
		}},
		{"URL that reads like an answer", telegram.ErrButtonURL, func(r *rig) error {
			return r.try(forum, withURL("http://x/message is not modified"))
		}},
		{"edit of nothing", telegram.ErrMessageGone, func(r *rig) error { return r.chat(forum).Edit(r.Context(), 9, hello) }},
		{"delete of nothing", telegram.ErrMessageGone, func(r *rig) error { return r.chat(forum).Delete(r.Context(), 9) }},
		{"reaction to nothing", telegram.ErrMessageGone, func(r *rig) error { return r.chat(forum).React(r.Context(), 9, "👀") }},
		{"send to no topic", telegram.ErrTopicGone, func(r *rig) error {
			return r.try(forum, telegram.Message{Text: "x", Topic: 9})
		}},
		{"rename of no topic", telegram.ErrTopicGone, func(r *rig) error {
			return r.chat(forum).RenameTopic(r.Context(), 9, "x")
		}},
		{"closed topic", telegram.ErrTopicClosed, func(r *rig) error {
			topic := r.server.CreateTopic(person, forum, "theirs")
			r.server.CloseTopic(person, forum, topic)
			r.setRole(fakegram.Member)
			return r.try(forum, telegram.Message{Text: "x", Topic: topic})
		}},
		{"not a forum", telegram.ErrNoTopics, func(r *rig) error { return create(r, group) }},
		{"no right to topics", telegram.ErrNoTopics, func(r *rig) error { r.setRole(fakegram.Member); return create(r, forum) }},
		{"topics forbidden", telegram.ErrNoTopics, func(r *rig) error {
			r.server.Inject(fakegram.Fault{Effect: fakegram.Refuse(400, "Bad Request: BOT_FORUM_CREATE_FORBIDDEN")})
			return create(r, private)
		}},
		{"two days old", telegram.ErrCannotDelete, func(r *rig) error {
			id := r.send(private, hello).ID
			time.Sleep(48 * time.Hour)
			return r.chat(private).Delete(r.Context(), id)
		}},
		{"kicked", telegram.ErrChatRefused, func(r *rig) error { r.server.Kick(forum); return r.try(forum, hello) }},
		{"blocked", telegram.ErrChatRefused, func(r *rig) error { r.server.Kick(private); return r.try(private, hello) }},
		{"muted", telegram.ErrChatRefused, func(r *rig) error { r.setRole(fakegram.Muted); return r.try(forum, hello) }},
		{"unknown chat", telegram.ErrChatRefused, func(r *rig) error { return r.try(404, hello) }},
		{"revoked token", telegram.ErrUnauthorized, func(r *rig) error {
			r.server.SetToken("1:new")
			return r.try(forum, hello)
		}},
		{"misshapen token", telegram.ErrUnauthorized, func(r *rig) error {
			r.client = telegram.New(telegram.Config{Token: "not a\ntoken%", APIURL: "http://" + host, HTTP: r.net.Client()})
			return r.try(forum, hello)
		}},
		{"bad bytes", telegram.ErrFormatting, func(r *rig) error { return r.try(forum, telegram.Message{Text: "\xff"}) }},
		{"edit of another's", telegram.ErrCannotEdit, func(r *rig) error {
			return r.chat(forum).Edit(r.Context(), r.server.Say(person, forum, 0, "talk").ID, hello)
		}},
		{"reaction", telegram.ErrNoReaction, func(r *rig) error {
			return r.chat(forum).React(r.Context(), r.send(forum, hello).ID, "✅")
		}},
		{"unknown refusal", nil, func(r *rig) error { return r.try(forum, telegram.Message{}) }},
	} {
		t.Run(tc.name, func(t *testing.T) { withRig(t, func(r *rig) { r.wantOnly(tc.call(r), tc.want) }) })
	}
}

func TestErrorKeepsTheRestOfTheAnswer(t *testing.T) {
	for description, want := range map[string]string{
		"Bad Request: message can't be deleted": "Bad Request: message can't be deleted",
		`can't parse entities: Unsupported start tag "x" at byte offset 3`: "can't parse entities: " +
			"Unsupported start tag … at byte offset 3",
		"inline keyboard button URL 'http://host/a' is invalid: Wrong HTTP URL": "inline keyboard button URL … " +
			"is invalid: Wrong HTTP URL",
	} {
		if got := (&telegram.Error{Code: 400, Description: description}).Error(); got != want {
			t.Errorf("Error() = %q, want %q", got, want)
		}
	}
}

func TestRefusalNamesTheNewIDOfAnUpgradedGroup(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.Migrate(person, group, -1009)
		err := r.try(group, hello)
		if refusal, ok := errors.AsType[*telegram.Error](err); !ok || refusal.MigrateTo != -1009 {
			r.Errorf("got %#v", err)
		}
	})
}

func TestAnythingButAnAnswerIsUnavailable(t *testing.T) {
	fault := func(e fakegram.Effect) func(*rig) {
		return func(r *rig) { r.server.Inject(fakegram.Fault{Effect: e}) }
	}
	serve := func(status int, body string) func(*rig) {
		return func(r *rig) {
			r.net.Handle(host, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(status)
				_, _ = io.WriteString(w, strings.Replace(body, "PATH", req.URL.Path, 1))
			}))
		}
	}
	for name, breakTelegram := range map[string]func(*rig){
		"down":           func(r *rig) { r.net.Down(host) },
		"hang":           fault(fakegram.Hang()),
		"lost answer":    fault(fakegram.LoseAnswer()),
		"HTML 502":       fault(fakegram.BadGateway()),
		"JSON 500":       fault(fakegram.Refuse(500, "Internal Server Error")),
		"empty":          serve(200, ""),
		"foreign JSON":   serve(200, `{"status":"fine"}`),
		"foreign 401":    serve(401, "<html>PATH</html>"),
		"path echoed":    serve(503, `{"ok":false,"error_code":503,"description":"no route for PATH"}`),
		"redirect":       serve(307, ""),
		"wrong result":   serve(200, `{"ok":true,"result":true}`),
		"result without": serve(200, `{"ok":true,"result":{}}`),
		"too large":      serve(200, `{"ok":true,"result":{"message_id":1,"text":"`+strings.Repeat("x", 17<<20)+`"}}`),
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				breakTelegram(r)
				start := time.Now()
				r.wantOnly(r.try(forum, hello), telegram.ErrUnavailable)
				if took := time.Since(start); took > 15*time.Second {
					r.Errorf("took %v", took)
				}
			})
		})
	}
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func TestTransportErrorsStayReachableWithoutTheURL(t *testing.T) {
	withRig(t, func(r *rig) {
		r.net.Down(host)
		err := r.try(forum, hello)
		if _, hasURL := errors.AsType[*url.Error](err); hasURL || !errors.Is(err, sandbox.ErrRefused) {
			r.Errorf("got %#v", err)
		}

		type key struct{}
		budget := errors.New("out of calls")
		refuse := transport(func(req *http.Request) (*http.Response, error) {
			return nil, fmt.Errorf("%s: %w", req.URL, req.Context().Value(key{}).(error))
		})
		client := telegram.New(telegram.Config{Token: fakegram.Token, APIURL: "http://" + host, HTTP: &http.Client{Transport: refuse}})
		_, err = client.Me(context.WithValue(r.Context(), key{}, budget))
		r.wantOnly(err, telegram.ErrUnavailable)
		if !errors.Is(err, budget) {
			r.Errorf("%v hides the transport's error", err)
		}
		r.wantNoToken(fmt.Sprintf("%+v %#v", client, client))
	})
}

func TestA429FromAProxyIsObeyed(t *testing.T) {
	withRig(t, func(r *rig) {
		r.net.Handle(host, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "40")
			http.Error(w, "slow down", http.StatusTooManyRequests)
		}))
		if wait := time.Until(r.wantLimit(r.try(forum, hello))); wait != 40*time.Second {
			r.Errorf("waits %v", wait)
		}
	})
}

func TestReadingAGroupDoesNotEndItsRefusalToBeWrittenIn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.setRole(fakegram.Muted)
		r.wantOnly(r.try(forum, hello), telegram.ErrChatRefused)
		_, err := r.chat(forum).Info(r.Context())
		r.must(err)
		if r.client.Diagnostics().RefusedChats[forum] == "" {
			r.Error("the refusal is forgotten")
		}
		r.setRole(fakegram.Member)
		_, err = r.chat(forum).Rights(r.Context())
		r.must(err)
		if len(r.client.Diagnostics().RefusedChats) != 0 {
			r.Error("the refusal outlasts the right to write")
		}
	})
}

func TestDiagnosticsFollowRefusals(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.Kick(forum)
		r.wantOnly(r.try(forum, hello), telegram.ErrChatRefused)
		r.send(group, hello)
		r.net.Down(host)
		r.wantOnly(r.try(forum, hello), telegram.ErrUnavailable)
		if s := r.client.Diagnostics(); len(s.RefusedChats) != 1 || !strings.Contains(s.RefusedChats[forum], "kicked") {
			r.Errorf("after a kick: %+v", s)
		}

		r.net.Up(host)
		r.server.Readmit(forum)
		r.server.SetToken("1:new")
		r.wantOnly(r.try(forum, hello), telegram.ErrUnauthorized)
		if s := r.client.Diagnostics(); !s.TokenRefused {
			r.Errorf("with a revoked token: %+v", s)
		}

		r.server.SetToken(fakegram.Token)
		r.send(forum, hello)
		if s := r.client.Diagnostics(); s.TokenRefused || len(s.RefusedChats) != 0 {
			r.Errorf("after a success: %+v", s)
		}
	})
}
