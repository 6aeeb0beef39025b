package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

var advice = regexp.MustCompile(`; (see|get|check|replace|make|name) `)

// A healthProblem is a way to make pager unhealthy, and what the report must then say.
type healthProblem struct {
	cause    func(*rig) (fix func())
	wantText string
}

func healthProblems() map[string]healthProblem {
	return map[string]healthProblem{
		"the schedule keeps failing": {
			cause: func(r *rig) func() {
				return r.github.Inject(fakehub.Fault{Path: "*/deliveries", Reply: fakehub.BadGateway})
			},
			wantText: "the schedule has not completed",
		},
		"Telegram refuses the token": {
			cause: func(r *rig) func() {
				r.telegram.SetToken("1:another")
				return func() { r.telegram.SetToken(fakegram.Token) }
			},
			wantText: "telegram.token",
		},
		"Telegram refuses the chat": {
			cause: func(r *rig) func() {
				r.telegram.Kick(mainChat)
				return func() { r.telegram.Readmit(mainChat) }
			},
			wantText: "kicked",
		},
		"Telegram refuses the updates": {
			cause: func(r *rig) func() {
				return r.refuseTelegram("getUpdates", "", "logged out")
			},
			wantText: "logged out",
		},
		"Telegram limits every poll": {
			cause: func(r *rig) func() {
				return r.telegram.Inject(fakegram.Fault{Method: "getUpdates", Effect: fakegram.Flood(time.Minute)})
			},
			wantText: "presses have not arrived",
		},
		"Telegram limits every card": {
			cause: func(r *rig) func() {
				defer r.repo.OpenIssue("visitor", "Held", "")
				return r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.Flood(10 * time.Minute)})
			},
			wantText: "a card has waited",
		},
		"GitHub refuses the token": {
			cause: func(r *rig) func() {
				r.github.RevokeToken(githubToken)
				return func() { r.setTokenExpiry(time.Time{}) }
			},
			wantText: "Bad credentials",
		},
		"the token expires soon": {
			cause: func(r *rig) func() {
				r.setTokenExpiry(time.Now().Add(6 * 24 * time.Hour))
				return func() { r.setTokenExpiry(time.Now().AddDate(1, 0, 0)) }
			},
			wantText: "expires",
		},
		"nothing is watched": {
			cause: func(r *rig) func() {
				r.configure("PAGER_GITHUB_REPOS=nobody/*")
				r.restartAfter(0)
				return func() {
					r.configure("PAGER_GITHUB_REPOS=acme/*")
					r.restartAfter(0)
				}
			},
			wantText: "nothing is being watched",
		},
		"Telegram's webhook cannot be set": {
			cause: func(r *rig) func() {
				fix := r.refuseTelegram("setWebhook", "", "bad webhook")
				r.configure(webhookMode()...)
				r.restartAfter(0)
				return fix
			},
			wantText: "Telegram's webhook",
		},
		"the hook is broken": {
			cause: func(r *rig) func() {
				r.hook.SetMode(fakehub.Drop)
				issue := r.repo.OpenIssue("visitor", "Lost", "")
				return func() {
					r.hook.SetMode(fakehub.Deliver)
					issue.Close("visitor")
				}
			},
			wantText: "failed to connect",
		},
	}
}

func TestTheCheckNamesEachProblemUntilItIsFixed(t *testing.T) {
	t.Parallel()
	for name, a := range healthProblems() {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.wantHealth(exitOK)
				fix := a.cause(r)
				r.advance(80 * time.Minute)
				problem := r.wantHealth(exitFailure)
				r.wantText(problem, a.wantText)
				if !advice.MatchString(problem) {
					t.Errorf("it does not say what to do:\n%s", problem)
				}
				failure := r.health().Failure
				status, body := r.get("/health")
				wantEqual(r, "the status", status, 503)
				wantEqual(r, "all that a stranger is told", body, `{"ok":false}`)

				fix()
				r.advance(16 * time.Minute)
				if output := r.wantHealth(exitOK); failure != nil {
					r.wantText(output, failure.What)
				}
			})
		})
	}
}

func TestTheCheckNoticesThatNoCallToGitHubGetsThrough(t *testing.T) {
	t.Parallel()
	for wantText, reply := range map[string]http.HandlerFunc{
		"rate limit": fakehub.SecondaryLimit(http.StatusForbidden, time.Minute),
		"suspended":  fakehub.Status(http.StatusForbidden, `{"message":"Sorry. Your account was suspended."}`),
	} {
		withPager(t, func(r *rig) {
			r.repo.OpenIssue("visitor", "Heard by webhook", "")
			fix := r.github.Inject(fakehub.Fault{Reply: reply})
			r.advance(35 * time.Minute)
			r.wantText(strings.Join(r.health().Problems, "\n"), "calls to GitHub have been failing", wantText)
			fix()
			r.advance(16 * time.Minute)
			r.wantHealth(exitOK)
		})
	}
}

func TestARefusedCredentialIsOneProblem(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.github.RevokeToken(githubToken)
		r.advance(16 * time.Minute)
		wantEqual(r, "problems", len(r.health().Problems), 1)
	})
}

func TestDowntimeDoesNotCountTowardsACardsWait(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.Flood(10 * time.Minute)})
		r.repo.OpenIssue("visitor", "Held", "")
		r.waitIdle()
		r.restartAfter(2 * time.Hour)
		r.wantText(r.wantHealth(exitOK), "cards waiting 1")
	})
}

func TestNoHeartbeatFollowsARunThatFailed(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		var beats atomic.Int32
		r.network.Handle("switch.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { beats.Add(1) }))
		r.telegram.Kick(mainChat)
		r.advance(16 * time.Minute) // a run completes while pager is unhealthy
		r.telegram.Readmit(mainChat)
		r.github.Inject(fakehub.Fault{Path: "*/deliveries", Reply: fakehub.BadGateway})
		r.advance(16 * time.Minute)
		wantEqual(r, "healthy", r.health().OK, true)
		wantEqual(r, "beats", beats.Load(), 0)
	}, "PAGER_HEALTH_HEARTBEAT_URL=http://switch.test/ping")
}

func TestAskingForHealthMakesNoOutsideCall(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		calls := func() int { return len(r.telegram.Calls()) + len(r.github.Calls("", "")) }
		before := calls()
		wantEqual(r, "healthy", r.health().OK, true)
		for _, path := range []string{"/health", "/healthz", "/readyz"} {
			status, _ := r.get(path)
			wantEqual(r, path, status, 200)
		}
		wantEqual(r, "calls", calls(), before)
	})
}

func TestPagerStartsWhileBothServicesAreDown(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.stop()
		r.network.Down(telegramHost)
		r.network.Down(githubHost)
		r.start()
		r.repo.OpenIssue("visitor", "Kept", "")
		r.advance(time.Hour)
		r.network.Up(telegramHost)
		r.advance(30 * time.Second)
		r.card("Kept")
	})
}
