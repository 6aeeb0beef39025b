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

func (r *rig) healthPage() string {
	r.t.Helper()
	req := httptest.NewRequest(http.MethodGet, "/", nil)
	req.Header.Set("Authorization", "Bearer "+r.Pager.Config.Admin.Token.Reveal())
	page := httptest.NewRecorder()
	r.Pager.Handler().ServeHTTP(page, req)
	wantEqual(r, "the dashboard's status", page.Code, http.StatusOK)
	return page.Body.String()
}

func TestGitHubIsShownAsFailingBeforePagerTurnsUnhealthy(t *testing.T) {
	t.Parallel()
	for _, poll := range []string{pollingOn, pollingOff} {
		withPager(t, func(r *rig) {
			r.wantText(r.healthPage(), "<dt>GitHub</dt><dd>OK")
			fix := r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
			r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Makes pager call"})
			r.advance(8 * time.Minute)
			r.wantText(r.wantHealth(exitOK), "GitHub: failing", "Telegram: OK")
			r.wantText(r.sendCommand("/status").Text, "GitHub: failing")
			r.wantText(r.healthPage(), `<dt>GitHub</dt><dd><span class="bad">failing`)

			r.advance(8 * time.Minute)
			r.wantText(r.wantHealth(exitFailure), "calls to GitHub have been failing for 16m", "502")
			r.advance(time.Hour)
			r.wantNoCard("cannot read")

			fix()
			r.advance(2 * time.Minute)
			wantEqual(r, "GitHub, once it is back", r.health().GitHub.State, health.StateOK)
			r.advance(15 * time.Minute) // for the schedule to complete
			r.wantText(r.wantHealth(exitOK), "GitHub: OK", "Past problem")
		}, poll, dashboardOn)
	}
}

func TestTelegramIsNotOKWhileOnlyItsWritesFail(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		fix := r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.Refuse(502, "Bad Gateway")})
		r.repo.OpenIssue("visitor", "Held", "")
		r.advance(8 * time.Minute)
		r.wantText(r.wantHealth(exitOK), "Telegram: failing")
		r.advance(8 * time.Minute)
		r.wantText(r.wantHealth(exitFailure), "calls to Telegram have been failing")
		fix()
		r.advance(time.Minute)
		r.wantText(r.wantHealth(exitOK), "Telegram: OK")
	})
}

func TestWhenAnOutageBeganSurvivesARestart(t *testing.T) {
	t.Parallel()
	for _, host := range []string{telegramHost, githubHost} {
		withPager(t, func(r *rig) {
			r.advance(28 * time.Second) // the long poll that is under way is about to end
			r.network.Down(host)
			r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Makes pager call"})
			r.advance(10 * time.Minute)
			r.restartAfter(0)
			r.wantText(r.wantHealth(exitOK), ": failing")
			r.advance(6*time.Minute + 10*time.Second)
			r.wantHealth(exitFailure)
			r.restartAfter(0)
			r.wantText(r.wantHealth(exitFailure), "for 16m")
			wantEqual(r, host+": problems in the history", len(r.health().History), 1)
		})
	}
}

func TestAFixedProblemLeavesItsStartEndAndCause(t *testing.T) {
	t.Parallel()
	for name, cause := range map[string]string{
		"Telegram refuses the token": "Unauthorized",
		"Telegram refuses the chat":  "kicked",
		"GitHub refuses the token":   "Bad credentials",
		"the hook is broken":         "failed to connect",
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				began := time.Now()
				fix := healthProblems()[name].cause(r)
				r.advance(40 * time.Minute)
				fixed := time.Now()
				fix()
				r.advance(16 * time.Minute)
				r.restartAfter(time.Minute)

				report := r.health()
				if !report.OK || len(report.History) != 1 {
					t.Fatalf("want a healthy pager with one past problem:\n%s", report.Text())
				}
				past := report.History[0]
				if past.Start.Before(began.Truncate(time.Second)) || !past.Start.Before(fixed) || past.End == nil || past.End.Before(fixed) {
					t.Errorf("it lasted from %v to %v, but is told as %+v", began, fixed, past)
				}
				r.wantText(past.Cause, cause)
				r.wantText(r.healthPage(), "The last problems", cause)
			}, dashboardOn)
		})
	}
}

func TestATroubleCardSettlesOnceItsRunsHaveSucceededAfterARetry(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "First loss", "")
		r.repo.OpenIssue("visitor", "Second loss", "")
		fix := r.github.Inject(fakehub.Fault{
			Method: "GET", Path: "*/deliveries/*", Reply: fakehub.Status(404, `{"message":"Not Found"}`),
		})
		r.advance(6 * time.Hour)
		trouble := r.card("redeliver flow failed", "2 runs")
		fix()

		failed, err := r.Pager.Engine.Runs(flow.Query{Status: flow.Failed})
		r.must(err)
		r.must(r.Pager.Engine.Retry(failed[0].ID))
		r.wantText(r.refresh(trouble).Text, "1 run")
		r.must(r.Pager.Engine.Retry(failed[1].ID))
		r.wantButtons(trouble)
	}, pollingOff)
}

func TestARefusedActionIsNoFailedRunToHealth(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Stays open", "")
		r.github.Inject(fakehub.Fault{Method: "PATCH", Reply: fakehub.Status(403, `{"message":"Forbidden"}`)})
		r.press(r.card("Stays open"), "Close", "Completed")
		r.advance(time.Minute)
		failed, err := r.Pager.Engine.Runs(flow.Query{Status: flow.Failed})
		r.must(err)
		wantEqual(r, "failed runs in the engine", len(failed), 1)
		report := r.health()
		wantEqual(r, "failed runs in the report", report.FailedRuns, 0)
		wantEqual(r, "GitHub", report.GitHub.State, health.StateOK)
	})
}
