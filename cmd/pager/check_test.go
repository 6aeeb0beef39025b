package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/demo"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestCheckExitsWith1WhilePagerIsUnhealthy(t *testing.T) {
	play(t, func(r rig) {
		r.run("check").expect(r.t, exitOK, "pager is healthy", "cards waiting 0")
		r.GitHub.RevokeToken(demo.GitHubToken)
		r.pass(16 * time.Minute)
		r.run("check").expect(r.t, exitFailure, "pager is unhealthy", "GitHub refuses the credential")
	})
}

func TestCheckSaysThatItsTokenIsWrong(t *testing.T) {
	play(t, func(r rig) {
		in := r.invocation()
		in.environ = append(in.environ, "PAGER_HEALTH_TOKEN=mistyped")
		runWith(in, "check").expect(r.t, exitFailure, "health is not known", "the health token is wrong", "PAGER_HEALTH_TOKEN")
	})
}

func TestCheckInventsNothingWhenItGetsNoReport(t *testing.T) {
	for says, answer := range map[string]http.HandlerFunc{
		"unreachable": fakehub.Disconnect,
		"a standby":   fakehub.Status(http.StatusServiceUnavailable, `{"ok":false}`),
	} {
		play(t, func(r rig) {
			r.Network.Handle(demo.PagerHost, answer)
			text := r.run("check")
			text.expect(r.t, exitFailure, says)
			asJSON := r.run("check", "--json")
			asJSON.expect(r.t, exitFailure, `"ok": false`)
			for _, invented := range []string{"Last failure", "backlog", "set PAGER_HEALTH_TOKEN"} {
				if strings.Contains(text.output+asJSON.output, invented) {
					r.t.Errorf("%s: it tells of %q", says, invented)
				}
			}
		})
	}
}
