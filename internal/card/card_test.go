package card_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// The cards' wording is in the golden files of internal/e2e. These tests are of
// what must hold whatever an item says.

func policy() item.Policy {
	options := item.Options{Later: []item.Delay{"1h", "tomorrow"}, Control: true, Assignees: []string{"maintainer"}}
	return item.Policy{Zone: time.UTC, Options: options}
}

// webhooks returns webhooks of every kind of item, with the text wherever someone else could put it.
func webhooks(text string) []fakehub.Webhook {
	hub := fakehub.New(new(sandbox.Network).Client())
	repo := hub.AddRepo("acme/shop", fakehub.Settings{})
	hook := hub.AddAppHook(fakehub.HookConfig{URL: "http://pager.test"})
	hook.SetMode(fakehub.Hold)
	repo.OpenIssue("visitor", text, text, text).Comment("visitor", text)
	repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: text, Body: text, Base: text}).Review("visitor", fakehub.Commented, text)
	repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: text})
	repo.OpenDiscussion("visitor", text, text)
	run := repo.StartRun(fakehub.RunSpec{Workflow: text, Message: text})
	run.AwaitReview(fakehub.Environment{Name: text, Reviewers: []string{"acme"}})
	run.Finish("failure")
	for range 10 {
		repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: text, Summary: text})
	}
	repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher"})
	return hook.TakeHeld()
}

// checkCards takes in webhooks, and checks each card that they or a press lead to.
func checkCards(t *testing.T, name string, all ...fakehub.Webhook) {
	items := map[item.ID]item.Item{}
	now := time.Now()
	for _, w := range all {
		d, _ := github.Parse(w.Event, w.Payload) // one that is refused has no signals
		for _, s := range d.Signals {
			if s.LookupKey == "" {
				items[s.ID()] = items[s.ID()].Apply(s, nil)
				checkPresses(t, items[s.ID()], item.User{ID: 1, Name: name}, now, 2)
			}
		}
	}
	for _, it := range items {
		comment := telegram.Cut("x"+name, item.MaxComment)
		if composed, err := it.Compose(item.User{ID: 1, Name: name}, comment, policy().Options, now); err == nil {
			check(t, composed, now)
		}
	}
}

func checkPresses(t *testing.T, it item.Item, by item.User, now time.Time, depth int) {
	for _, data := range check(t, it, now) {
		d, _ := card.ParseData(data)
		result, err := it.Press(item.Press{Button: d.Button, Seal: d.Seal, By: by}, policy().Options, now)
		if err != nil {
			t.Fatalf("the card's own button %s is refused: %v", data, err)
		}
		card.Accepted(result, policy(), now) // it must not panic
		if depth > 0 {
			checkPresses(t, result.Item, by, now.Add(item.DoubleTap), depth-1)
		}
	}
}

// check fails unless Telegram would take the item's card and notice, and show them as
// mere text. It returns the data of the card's buttons.
func check(t *testing.T, it item.Item, now time.Time) (data []string) {
	if _, err := json.Marshal(it); err != nil {
		t.Fatalf("the item cannot be stored: %v", err)
	}
	c := card.Draw(it, "NONCE234", policy(), now)
	for _, html := range []telegram.HTML{c.Text, c.WithoutLinkButtons().Text, card.Notice(it, policy(), now)} {
		shown, err := fakegram.ParseHTML(string(html))
		if err != nil {
			t.Fatalf("Telegram would refuse the markup: %v\n%s", err, html)
		}
		if length := utf8.RuneCountInString(shown.Text); length > telegram.MaxText {
			t.Fatalf("%d characters are too many:\n%s", length, html)
		}
		if active := shown.Find("mention", "text_mention", "bot_command"); len(active) > 0 {
			t.Fatalf("outside text became a mention or a command: %v\n%s", active, html)
		}
	}
	for _, row := range c.Buttons {
		for _, b := range row {
			if len(b.Data) > 64 {
				t.Fatalf("the data %q is too long", b.Data)
			} else if b.Data != "" {
				data = append(data, b.Data)
			}
		}
	}
	return data
}

func FuzzAnyTextMakesACardThatTelegramTakes(f *testing.F) {
	long := strings.Repeat("@a [x](http://a.b) 🎉", 400)
	for _, text := range []string{"", "<b>&amp;</i>", "@someone /mute", "a@", "/", "\xff\x00\u202e", long} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkCards(t, text, webhooks(text)...) })
}

func FuzzAnyPayloadMakesACardThatTelegramTakes(f *testing.F) {
	for _, w := range webhooks("text") {
		f.Add(w.Event, w.Payload)
		f.Add(w.Event, []byte(`{"action":"`+w.Action()+`","repository":{"id":1},"issue":{},"pull_request":{},"discussion":{}}`))
	}
	f.Fuzz(func(t *testing.T, event string, payload []byte) {
		checkCards(t, "Name", fakehub.Webhook{Event: event, Payload: payload})
	})
}

func FuzzButtonDataIsReadAsItWasWritten(f *testing.F) {
	f.Add("i0123456789abcde:NONCE234:merge:seal")
	f.Fuzz(func(t *testing.T, text string) {
		if data, ok := card.ParseData(text); ok && data.String() != text {
			t.Errorf("%q is read as %+v", text, data)
		}
	})
}
