package main

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheTerminalDemoTellsItsStory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if code := run(invocation{ctx: t.Context(), stdout: &out, stderr: &out}, []string{"demo"}); code != exitOK {
			t.Fatalf("exit %d:\n%s", code, &out)
		}
		rest := out.String()
		for _, part := range []string{
			"📝 Checkout fails with an empty cart", "presses [🚪 Close]", "GitHub has it as closed: true, by maintainer",
			"🔴 CI on main", "✅ CI on main",
			`"Document the API" is back`, "/health names the one that failed", `"Prices are off by a cent" is back`,
			"failed to connect", "OK (redelivery: true)", "📝 Orders are charged twice", "pager demo --serve",
		} {
			var told bool
			if _, rest, told = strings.Cut(rest, part); !told {
				t.Fatalf("%q is not told in its turn:\n%s", part, &out)
			}
		}
	})
}

func TestTheDemoListensOnlyOnLoopback(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		var out strings.Builder
		code := run(invocation{ctx: t.Context(), stdout: &out, stderr: &out}, []string{"demo", "--serve", "--listen", address})
		if code != exitUsage || !strings.Contains(out.String(), "not a loopback address") {
			t.Errorf("%s: exit %d: %s", address, code, &out)
		}
	}
}

// A demoVisit is a rig with the demo's site in front of it.
type demoVisit struct {
	*rig
	site http.Handler
}

func visitDemo(t *testing.T, test func(v demoVisit)) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, servedDemo()...)
		r.up()
		test(demoVisit{r, r.site(r.playground())})
	})
}

func (v demoVisit) request(req *http.Request, status int) string {
	v.t.Helper()
	w := httptest.NewRecorder()
	v.site.ServeHTTP(w, req)
	equal(v.rig, req.URL.String(), w.Code, status)
	return w.Body.String()
}

// submit sends one of the page's forms, and lets pager settle.
func (v demoVisit) submit(form string, status int) {
	v.t.Helper()
	v.request(httptest.NewRequest(http.MethodPost, "http://localhost/"+form, nil), status)
	v.settle()
}

func (v demoVisit) page(path string) string {
	v.t.Helper()
	return v.request(httptest.NewRequest(http.MethodGet, "http://localhost/"+path, nil), http.StatusOK)
}

func TestEachControlOfTheDemoShowsInTheChat(t *testing.T) {
	for events, want := range map[string]string{
		"issue": "Checkout fails", "issue comment": "It still happens", "comment": "It still happens", "pull": "1 check passed",
		"dependency": "lodash", "red": "run 1 failed", "red green": "Green again", "deployment": "production",
		"alert": "Prototype pollution", "storm": "Summary", "missed": "Orders are charged twice",
	} {
		t.Run(events, func(t *testing.T) {
			visitDemo(t, func(v demoVisit) {
				for event := range strings.FieldsSeq(events) {
					v.submit("happen?event="+event, http.StatusOK)
				}
				v.pass(15 * time.Second)
				v.says(v.page(""), want)
			})
		})
	}
}

func TestACardWaitsWhileTheDemosTelegramIsBroken(t *testing.T) {
	visitDemo(t, func(v demoVisit) {
		v.submit("toggle?service=Telegram", http.StatusOK)
		v.submit("happen?event=issue&text=Outage", http.StatusOK)
		v.pass(10 * time.Second)
		v.noCard("Outage")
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
		equal(v.rig, "a topic shows another's messages", strings.Contains(page, "Thanks"), false)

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
