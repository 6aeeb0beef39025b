package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// script starts a command of a CI job, and returns a function that waits for its
// exit code and all that it printed.
func (r *rig) script(input string, args ...string) (wait func() (int, string)) {
	var output logBuffer
	code := make(chan int, 1)
	go func() {
		code <- run(invocation{
			ctx: r.t.Context(), environ: []string{"PAGER_URL=http://" + pagerHost, "PAGER_CONTROL_SECRET=" + controlSecret},
			stdin: strings.NewReader(input), stdout: &output, stderr: &output, transport: &r.network,
		}, args)
	}()
	return func() (int, string) { return <-code, output.String() }
}

func TestAScriptFailsWhenSomethingElseAnswersInPagersPlace(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusNotFound} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			playControlled(t, func(r *rig, _ *fakehub.Repo) {
				r.network.Handle(pagerHost, fakehub.Status(status, `{"message":"Hello"}`))
				code, output := r.script("All is well", "report")()
				equal(r, "the exit code", code, exitFailure)
				r.says(output, "not as pager does")
			})
		})
	}
}

func TestAGateOutlastsARestartWhateverAProxySaysMeanwhile(t *testing.T) {
	for name, proxy := range map[string]http.HandlerFunc{"nothing": fakehub.Disconnect, "502": fakehub.BadGateway, "404": http.NotFound} {
		t.Run(name, func(t *testing.T) {
			playControlled(t, func(r *rig, _ *fakehub.Repo) {
				wait := r.script("", "ask", "Migrate?", "yes", "no")
				card := r.card("Migrate?")
				r.down()
				r.network.Handle(pagerHost, proxy)
				r.network.Up(pagerHost)
				r.pass(time.Minute)
				r.up()
				r.press(card, "yes")
				equal(r, "the result", fmt.Sprint(wait()), "0yes\n")
			})
		})
	}
}

func TestAChoiceInAGatesLastMomentCounts(t *testing.T) {
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		wait := r.script("", "ask", "--timeout", "2.9s", "Migrate?", "yes", "no")
		r.pass(askEvery / 2)
		r.press(r.card("Migrate?"), "yes") // at 2.5 s, after the last look
		r.says(r.transcript(), "Maintainer chose yes")
		equal(r, "the result", fmt.Sprint(wait()), "0yes\n")
	})
}

func TestAGateWithNoTimeToAnswerAsksNobody(t *testing.T) {
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		code, output := r.script("", "ask", "--timeout", "0", "Migrate?", "yes", "no")()
		equal(r, "the exit code", code, exitUsage)
		r.says(output, "--timeout")
		r.pass(time.Minute)
		equal(r, "writes to Telegram", len(r.telegram.Writes()), 0)
	})
}
