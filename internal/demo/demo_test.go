package demo

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/conform"
	"github.com/pager/pager/internal/sandbox/fakegram"
)

func TestTheTerminalDemoTellsItsStory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := Tell(t.Context(), &out); err != nil {
			t.Fatalf("%v:\n%s", err, &out)
		}
		rest := out.String()
		for _, part := range []string{
			"📝 Checkout fails with an empty cart", "presses [🚪 Close]", "☑️ Maintainer pressed Close",
			"GitHub has it as closed: true, by maintainer",
			"🔴 CI on main", "✅ CI on main",
			`"Document the API" is back`, "/health names the one that failed", `"Prices are off by a cent" is back`,
			"failed to connect", "OK (redelivery: true)", "📝 Orders are charged twice",
			"This breaks Windows", "private chat", "The card made a sound: false. The notice made a sound: true", "Its checks fail",
			"1 urgent item needs you", "needs newcomer", "Nobody answered. 1 urgent item", "Paged maintainer, colleague, newcomer",
			"pager demo --serve",
		} {
			var told bool
			if _, rest, told = strings.Cut(rest, part); !told {
				t.Fatalf("%q is not told in its turn:\n%s", part, &out)
			}
		}
	})
}

// A demoVisit is a running stage with the demo's site in front of it.
type demoVisit struct {
	t     *testing.T
	stage *Stage
	site  http.Handler
}

func visitDemo(t *testing.T, test func(v demoVisit)) {
	synctest.Test(t, func(t *testing.T) {
		err := onStage(t.Context(), serveSettings(), func(s *Stage) error {
			conform.Telegram(t, s.Telegram)
			conform.GitHub(t, s.GitHub)
			synctest.Wait()
			test(demoVisit{t: t, stage: s, site: s.site(s.playground())})
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

// pass lets time go by, and pager come to rest.
func (demoVisit) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// card returns the one card that holds all the texts.
func (v demoVisit) card(texts ...string) fakegram.Message {
	v.t.Helper()
	cards := v.stage.Cards(texts...)
	if len(cards) != 1 {
		v.t.Fatalf("%d cards hold %q, want 1", len(cards), texts)
	}
	return cards[0]
}

// says fails unless text holds all the parts.
func (v demoVisit) says(text string, parts ...string) {
	v.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			v.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (v demoVisit) request(req *http.Request, status int) string {
	v.t.Helper()
	w := httptest.NewRecorder()
	v.site.ServeHTTP(w, req)
	if w.Code != status {
		v.t.Errorf("%s answered %d, want %d", req.URL, w.Code, status)
	}
	return w.Body.String()
}

// submit sends one of the page's forms, and lets pager settle.
func (v demoVisit) submit(form string, status int) {
	v.t.Helper()
	v.request(httptest.NewRequest(http.MethodPost, "http://localhost/"+form, nil), status)
	v.pass(time.Second)
}

func (v demoVisit) page(path string) string {
	v.t.Helper()
	return v.request(httptest.NewRequest(http.MethodGet, "http://localhost/"+path, nil), http.StatusOK)
}

func TestEachControlOfTheDemoShowsInTheChat(t *testing.T) {
	for events, want := range map[string]string{
		"issue": "Checkout fails", "issue comment": "It still happens", "comment": "It still happens", "pull": "1 check passed",
		"dependency": "lodash", "red": "cart_test.go:87", "red green": "Green again", "deployment": "production",
		"alert": "Prototype pollution", "storm": "Summary", "missed": "Orders are charged twice",
		"colleague": "This breaks Windows", "checks": "error TS2322",
	} {
		t.Run(events, func(t *testing.T) {
			visitDemo(t, func(v demoVisit) {
				v.pass(time.Minute) // the first poll would put what it finds into a summary
				for event := range strings.FieldsSeq(events) {
					v.submit("happen?event="+event, http.StatusOK)
				}
				v.pass(15 * time.Second)
				v.says(v.page(""), want)
			})
		})
	}
}

func TestARerunInTheDemoEndsByItself(t *testing.T) {
	visitDemo(t, func(v demoVisit) {
		v.submit("happen?event=red", http.StatusOK)
		card := v.card("CI on main")
		press := url.Values{"message": {strconv.FormatInt(card.ID, 10)}, "data": {card.Buttons[0][0].Data}}
		v.submit("press?"+press.Encode(), http.StatusOK)
		v.card("Now running")
		v.pass(15 * time.Second)
		v.card("Green again", "Flaky")
	})
}

func TestTheDemosPrivateChatShowsNoticesAndTakesCommandsAndPresses(t *testing.T) {
	visitDemo(t, func(v demoVisit) {
		v.submit("happen?event=colleague", http.StatusOK)
		v.says(v.page("?topic=private"), "This breaks Windows", "Go to its card")
		v.submit("say?topic=private&text="+url.QueryEscape("/inbox"), http.StatusOK)
		shown := v.stage.Telegram.Shown(UserID)
		inbox := shown[len(shown)-1]
		press := url.Values{"topic": {"private"}, "message": {strconv.FormatInt(inbox.ID, 10)}, "data": {inbox.Buttons[0][0].Data}}
		answer := v.request(httptest.NewRequest(http.MethodPost, "http://localhost/press?"+press.Encode(), nil), http.StatusOK)
		v.says(answer, "in its own chat")
	})
}

func TestACardWaitsWhileTheDemosTelegramIsBroken(t *testing.T) {
	visitDemo(t, func(v demoVisit) {
		v.submit("toggle?service=Telegram", http.StatusOK)
		v.submit("happen?event=issue&text=Outage", http.StatusOK)
		v.pass(10 * time.Second)
		if len(v.stage.Cards("Outage")) > 0 {
			t.Error("the card was sent while Telegram was broken")
		}
		v.says(v.page(""), "Mend Telegram")
		v.says(v.page("dashboard/items"), "Outage", "card waiting")

		v.submit("toggle?service=Telegram", http.StatusOK)
		v.pass(15 * time.Second)
		v.card("Outage")
	})
}

func TestTheDemosBoxWritesAndReplies(t *testing.T) {
	visitDemo(t, func(v demoVisit) {
		v.submit("happen?event=issue&text=First", http.StatusOK)
		v.submit("happen?event=issue&text=Second", http.StatusOK)
		first, second := v.card("First"), v.card("Second")
		v.submit("say?text=Thanks&reply="+strconv.FormatInt(first.ID, 10), http.StatusOK)
		v.card("First", "Thanks")

		topic := "topic=" + strconv.FormatInt(second.Topic, 10)
		v.submit("say?text=Welcome&"+topic, http.StatusOK)
		page := v.page("?" + topic)
		v.says(page, "Welcome")
		if strings.Contains(page, "Thanks") {
			t.Error("a topic shows another's messages")
		}

		v.submit("say?text="+url.QueryEscape("/inbox"), http.StatusOK)
		v.says(v.page("?topic=0"), "Inbox")
	})
}

func TestTheDemoRefusesWhatItsPageWouldNotSend(t *testing.T) {
	visitDemo(t, func(v demoVisit) {
		for _, form := range []string{"happen?event=x", "toggle?service=x", "press?message=99", "say?text=+", "say?text=hi&reply=99"} {
			v.submit(form, http.StatusBadRequest)
		}
		v.request(httptest.NewRequest(http.MethodGet, "http://elsewhere.test/dashboard/", nil), http.StatusForbidden)
		for _, path := range []string{"happen?event=issue", "dashboard/runs/1"} {
			forged := httptest.NewRequest(http.MethodPost, "http://localhost/"+path, nil)
			forged.Header.Set("Sec-Fetch-Site", "cross-site")
			v.request(forged, http.StatusForbidden)
		}
	})
}
