package e2e

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func (r *rig) get(path string) (status int, body string) {
	r.t.Helper()
	res, err := r.network.Client().Get("http://" + pagerHost + path)
	r.must(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	r.must(err)
	return res.StatusCode, strings.TrimSpace(string(text))
}

// check fails unless "pager check" would exit with the code, and returns what it would print.
func (r *rig) check(code int) string {
	r.t.Helper()
	report := r.health()
	if want := code == exitOK; report.OK != want {
		r.t.Errorf("the report's verdict is %t, want %t:\n%s", report.OK, want, report.Text())
	}
	return report.Text()
}

var advice = regexp.MustCompile(`; (see|get|check|replace|make|name) `)

// An ailment is a way for pager to be unwell.
type ailment struct {
	cause func(*rig) (cure func())
	says  string
}

func ailments() map[string]ailment {
	return map[string]ailment{
		"the schedule keeps failing": {func(r *rig) func() {
			return r.github.Inject(fakehub.Fault{Path: "*/deliveries", Reply: fakehub.BadGateway})
		}, "the schedule has not completed"},
		"Telegram refuses the token": {func(r *rig) func() {
			r.telegram.SetToken("1:another")
			return func() { r.telegram.SetToken(fakegram.Token) }
		}, "telegram.token"},
		"Telegram refuses the chat": {func(r *rig) func() {
			r.telegram.Kick(stageChat)
			return func() { r.telegram.Readmit(stageChat) }
		}, "kicked"},
		"Telegram refuses the updates": {func(r *rig) func() {
			return r.refuse("getUpdates", "", "logged out")
		}, "logged out"},
		"Telegram limits every poll": {func(r *rig) func() {
			return r.telegram.Inject(fakegram.Fault{Method: "getUpdates", Effect: fakegram.Flood(time.Minute)})
		}, "presses have not arrived"},
		"Telegram limits every card": {func(r *rig) func() {
			defer r.repo.OpenIssue("visitor", "Held", "")
			return r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.Flood(10 * time.Minute)})
		}, "a card has waited"},
		"GitHub refuses the token": {func(r *rig) func() {
			r.github.RevokeToken(stageToken)
			return func() { r.tokenExpires(time.Time{}) }
		}, "Bad credentials"},
		"the token expires soon": {func(r *rig) func() {
			r.tokenExpires(time.Now().Add(6 * 24 * time.Hour))
			return func() { r.tokenExpires(time.Now().AddDate(1, 0, 0)) }
		}, "expires"},
		"nothing is watched": {func(r *rig) func() {
			r.configure("PAGER_GITHUB_REPOS=nobody/*")
			r.away(0)
			return func() {
				r.configure("PAGER_GITHUB_REPOS=acme/*")
				r.away(0)
			}
		}, "nothing is being watched"},
		"Telegram's webhook cannot be set": {func(r *rig) func() {
			mend := r.refuse("setWebhook", "", "bad webhook")
			r.configure(webhookMode()...)
			r.away(0)
			return mend
		}, "Telegram's webhook"},
		"the hook is broken": {func(r *rig) func() {
			r.hook.SetMode(fakehub.Drop)
			issue := r.repo.OpenIssue("visitor", "Lost", "")
			return func() {
				r.hook.SetMode(fakehub.Deliver)
				issue.Close("visitor")
			}
		}, "failed to connect"},
	}
}

func TestTheCheckNamesEachAilmentAndItsEnd(t *testing.T) {
	t.Parallel()
	for name, a := range ailments() {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.check(exitOK)
				cure := a.cause(r)
				r.pass(80 * time.Minute)
				problem := r.check(exitFailure)
				r.says(problem, a.says)
				if !advice.MatchString(problem) {
					t.Errorf("it does not say what to do:\n%s", problem)
				}
				failure := r.health().Failure
				status, body := r.get("/health")
				equal(r, "the status", status, 503)
				equal(r, "all that a stranger is told", body, `{"ok":false}`)

				cure()
				r.pass(16 * time.Minute)
				if output := r.check(exitOK); failure != nil {
					r.says(output, failure.What)
				}
			})
		})
	}
}

func TestTheCheckNoticesThatNoCallToGitHubGetsThrough(t *testing.T) {
	t.Parallel()
	for says, reply := range map[string]http.HandlerFunc{
		"rate limit": fakehub.SecondaryLimit(http.StatusForbidden, time.Minute),
		"suspended":  fakehub.Status(http.StatusForbidden, `{"message":"Sorry. Your account was suspended."}`),
	} {
		play(t, func(r *rig) {
			r.repo.OpenIssue("visitor", "Heard by webhook", "")
			mend := r.github.Inject(fakehub.Fault{Reply: reply})
			r.pass(35 * time.Minute)
			r.says(strings.Join(r.health().Problems, "\n"), "calls to GitHub have been failing", says)
			mend()
			r.pass(16 * time.Minute)
			r.check(exitOK)
		})
	}
}

func TestARefusedCredentialIsOneProblem(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.github.RevokeToken(stageToken)
		r.pass(16 * time.Minute)
		equal(r, "problems", len(r.health().Problems), 1)
	})
}

func TestTimeAwayIsNotHeldAgainstAWaitingCard(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.Flood(10 * time.Minute)})
		r.repo.OpenIssue("visitor", "Held", "")
		r.settle()
		r.away(2 * time.Hour)
		r.says(r.check(exitOK), "cards waiting 1")
	})
}

func TestNoHeartbeatFollowsARunThatFailed(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		var beats atomic.Int32
		r.network.Handle("switch.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { beats.Add(1) }))
		r.telegram.Kick(stageChat)
		r.pass(16 * time.Minute) // a run completes while pager is unhealthy
		r.telegram.Readmit(stageChat)
		r.github.Inject(fakehub.Fault{Path: "*/deliveries", Reply: fakehub.BadGateway})
		r.pass(16 * time.Minute)
		equal(r, "healthy", r.health().OK, true)
		equal(r, "beats", beats.Load(), 0)
	}, "PAGER_HEALTH_HEARTBEAT_URL=http://switch.test/ping")
}

func TestAskingForHealthMakesNoOutsideCall(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		calls := func() int { return len(r.telegram.Calls()) + len(r.github.Calls("", "")) }
		before := calls()
		equal(r, "healthy", r.health().OK, true)
		for _, path := range []string{"/health", "/healthz", "/readyz"} {
			status, _ := r.get(path)
			equal(r, path, status, 200)
		}
		equal(r, "calls", calls(), before)
	})
}

func TestPagerStartsWhileBothServicesAreDown(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.down()
		r.network.Down(telegramHost)
		r.network.Down(githubHost)
		r.up()
		r.repo.OpenIssue("visitor", "Kept", "")
		r.pass(time.Hour)
		r.network.Up(telegramHost)
		r.pass(30 * time.Second)
		r.card("Kept")
	})
}
