package e2e

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

const withDashboard = "PAGER_ADMIN_TOKEN=a-token-for-the-dashboard-0123456789"

func (r *rig) healthPage() string {
	r.t.Helper()
	req := httptest.NewRequest(http.MethodGet, "/", nil)
	req.Header.Set("Authorization", "Bearer "+r.Pager.Config.Admin.Token.Reveal())
	page := httptest.NewRecorder()
	r.Pager.Handler().ServeHTTP(page, req)
	equal(r, "the dashboard's status", page.Code, http.StatusOK)
	return page.Body.String()
}

func TestGitHubIsNotOKWhileItsCallsFailThoughTheVerdictWaits(t *testing.T) {
	t.Parallel()
	for _, poll := range []string{polled, unpolled} {
		play(t, func(r *rig) {
			r.says(r.healthPage(), "<dt>GitHub</dt><dd>OK")
			mend := r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
			r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Makes pager call"})
			r.pass(8 * time.Minute)
			r.says(r.check(exitOK), "GitHub: failing", "Telegram: OK")
			r.says(r.command("/status").Text, "GitHub: failing")
			r.says(r.healthPage(), `<dt>GitHub</dt><dd><span class="bad">failing`)

			r.pass(8 * time.Minute)
			r.says(r.check(exitFailure), "calls to GitHub have been failing for 16m", "502")
			r.pass(time.Hour)
			r.noCard("cannot read")

			mend()
			r.pass(2 * time.Minute)
			equal(r, "GitHub, once it is back", r.health().GitHub.State, health.StateOK)
			r.pass(15 * time.Minute) // for the schedule to complete
			r.says(r.check(exitOK), "GitHub: OK", "Past problem")
		}, poll, withDashboard)
	}
}

func TestTelegramIsNotOKWhileOnlyItsWritesFail(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		mend := r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.Refuse(502, "Bad Gateway")})
		r.repo.OpenIssue("visitor", "Held", "")
		r.pass(8 * time.Minute)
		r.says(r.check(exitOK), "Telegram: failing")
		r.pass(8 * time.Minute)
		r.says(r.check(exitFailure), "calls to Telegram have been failing")
		mend()
		r.pass(time.Minute)
		r.says(r.check(exitOK), "Telegram: OK")
	})
}

func TestWhenAnOutageBeganSurvivesARestart(t *testing.T) {
	t.Parallel()
	for _, host := range []string{telegramHost, githubHost} {
		play(t, func(r *rig) {
			r.pass(28 * time.Second) // the long poll that is under way is about to end
			r.network.Down(host)
			r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Makes pager call"})
			r.pass(10 * time.Minute)
			r.away(0)
			r.says(r.check(exitOK), ": failing")
			r.pass(6*time.Minute + 10*time.Second)
			r.check(exitFailure)
			r.away(0)
			r.says(r.check(exitFailure), "for 16m")
			equal(r, host+": problems in the history", len(r.health().History), 1)
		})
	}
}

func TestAMendedProblemLeavesItsStartEndAndCause(t *testing.T) {
	t.Parallel()
	for name, cause := range map[string]string{
		"Telegram refuses the token": "Unauthorized",
		"Telegram refuses the chat":  "kicked",
		"GitHub refuses the token":   "Bad credentials",
		"the hook is broken":         "failed to connect",
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				began := time.Now()
				cure := ailments()[name].cause(r)
				r.pass(40 * time.Minute)
				cured := time.Now()
				cure()
				r.pass(16 * time.Minute)
				r.away(time.Minute)

				report := r.health()
				if !report.OK || len(report.History) != 1 {
					t.Fatalf("want a healthy pager with one past problem:\n%s", report.Text())
				}
				past := report.History[0]
				if past.Start.Before(began.Truncate(time.Second)) || !past.Start.Before(cured) || past.End == nil || past.End.Before(cured) {
					t.Errorf("it lasted from %v to %v, but is told as %+v", began, cured, past)
				}
				r.says(past.Cause, cause)
				r.says(r.healthPage(), "The last problems", cause)
			}, withDashboard)
		})
	}
}

func TestATroubleCardSettlesOnceItsRunsHaveSucceededAfterARetry(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "First loss", "")
		r.repo.OpenIssue("visitor", "Second loss", "")
		mend := r.github.Inject(fakehub.Fault{Method: "GET", Path: "*/deliveries/*", Reply: fakehub.Status(404, `{"message":"Not Found"}`)})
		r.pass(6 * time.Hour)
		trouble := r.card("redeliver flow failed", "2 runs")
		mend()

		failed, err := r.Pager.Engine.Runs(flow.Query{Status: flow.Failed})
		r.must(err)
		r.must(r.Pager.Engine.Retry(failed[0].ID))
		r.says(r.now(trouble).Text, "1 run")
		r.must(r.Pager.Engine.Retry(failed[1].ID))
		r.offers(trouble)
	}, unpolled)
}

func TestARefusedActionIsNoFailedRunToHealth(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Stays open", "")
		r.github.Inject(fakehub.Fault{Method: "PATCH", Reply: fakehub.Status(403, `{"message":"Forbidden"}`)})
		r.press(r.card("Stays open"), "Close", "Confirm")
		r.pass(time.Minute)
		failed, err := r.Pager.Engine.Runs(flow.Query{Status: flow.Failed})
		r.must(err)
		equal(r, "failed runs in the engine", len(failed), 1)
		report := r.health()
		equal(r, "failed runs in the report", report.FailedRuns, 0)
		equal(r, "GitHub", report.GitHub.State, health.StateOK)
	})
}
