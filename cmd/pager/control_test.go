package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/demo"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestAScriptFailsWhenSomethingElseAnswersInPagersPlace(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusNotFound} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			play(t, func(r rig) {
				r.Network.Handle(demo.PagerHost, fakehub.Status(status, `{"message":"Hello"}`))
				r.run("report").expect(r.t, exitFailure, "not as pager does")
			})
		})
	}
}

func (r rig) expectYes(got result) {
	r.t.Helper()
	if want := (result{code: exitOK, output: "yes\n"}); got != want {
		r.t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAskOutlastsARestartWhateverAProxySaysMeanwhile(t *testing.T) {
	proxies := map[string]http.HandlerFunc{"nothing": fakehub.Disconnect, "502": fakehub.BadGateway, "404": http.NotFound}
	for name, proxy := range proxies {
		t.Run(name, func(t *testing.T) {
			play(t, func(r rig) {
				asked := r.background("ask", "Migrate?", "yes", "no")
				card := r.card("Migrate?")
				r.must(r.Stop())
				r.Network.Handle(demo.PagerHost, proxy)
				r.Network.Up(demo.PagerHost)
				r.pass(time.Minute)
				r.must(r.Start(r.t.Context()))
				r.press(card, "yes")
				r.expectYes(<-asked)
			})
		})
	}
}

func TestAChoiceInTheLastMomentOfAskCounts(t *testing.T) {
	play(t, func(r rig) {
		asked := r.background("ask", "--timeout", "2.9s", "Migrate?", "yes", "no")
		r.pass(time.Second / 2)
		card := r.card("Migrate?")
		r.press(card, "yes") // at 2.5 s, after the command has last asked for the answer
		r.expectYes(<-asked)
		if text := r.Telegram.Message(card.Chat, card.ID).Text; !strings.Contains(text, "Maintainer chose yes") {
			r.t.Errorf("the card says:\n%s", text)
		}
	})
}

func TestAskWithNoTimeToAnswerAsksNobody(t *testing.T) {
	play(t, func(r rig) {
		r.run("ask", "--timeout", "0", "Migrate?", "yes", "no").expect(r.t, exitUsage, "--timeout")
		r.pass(time.Minute)
		if writes := r.Telegram.Writes(); len(writes) > 0 {
			r.t.Errorf("Telegram got %v", writes)
		}
	})
}
