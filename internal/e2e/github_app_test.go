package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestAnAppActsInEachAccountAsItsInstallation(t *testing.T) {
	t.Parallel()
	withApp(t, func(r *rig, app *fakehub.App) {
		site := r.github.AddRepo("other/site", fakehub.Settings{Private: true})
		r.github.AddRepo("other/left-out", fakehub.Settings{Private: true})
		app.Install("other", site)
		r.github.AddRepo("suspended/lib", fakehub.Settings{})
		app.Install("suspended").Suspend()
		r.advance(2 * time.Hour) // longer than a token lasts

		for title, repo := range map[string]*fakehub.Repo{"In acme": r.repo, "In other": site} {
			issue := repo.OpenIssue("visitor", title, "")
			r.advance(time.Minute)
			r.press(r.card(title), "Close", "Completed")
			r.waitIdle()
			wantEqual(r, "who closed it", issue.State().ClosedBy, app.Login())
		}
		for _, call := range r.github.Calls("", "") {
			wantEqual(r, call.Path+" was refused as unauthorised", call.Status == 401, false)
		}
		wantEqual(r, "calls about a repository that was left out", len(r.github.Calls("", "*left-out*")), 0)
		report := r.health()
		wantEqual(r, "healthy", report.OK, true)
		wantEqual(r, "a run failed", report.Failure != nil, false)
	})
}

func TestAnInstallationThatFailsHidesNoOthersRepositories(t *testing.T) {
	t.Parallel()
	withApp(t, func(r *rig, app *fakehub.App) {
		r.stop()
		site := r.github.AddRepo("other/site", fakehub.Settings{})
		app.Install("other")
		r.failWithBadGateway("/app/installations/%d/access_tokens", app.Install("broken").ID())
		site.OpenIssue("visitor", "Heard", "")
		r.start()
		r.advance(2 * time.Minute)
		r.card("Heard")
	})
}

func TestTheOwnersTokenServesOnlyThemInATeam(t *testing.T) {
	t.Parallel()
	const teammate = maintainerID + 1
	withApp(t, func(r *rig, app *fakehub.App) {
		app.AddHook(hookConfig())
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.pressAs(fakegram.User{ID: teammate, Name: "Teammate"}, r.card("A change"), "Approve")
		r.waitIdle()
		wantEqual(r, "reviews after the teammate's press", len(p.State().Reviews), 0)
		r.press(r.card("A change"), "Approve", "Confirm")
		r.waitIdle()
		reviews := p.State().Reviews
		wantEqual(r, "the owner approved", len(reviews) == 1 && reviews[0].Author == "maintainer", true)
	}, ownersToken, fmt.Sprintf("PAGER_PEOPLE=%d:teammate,%d:maintainer", teammate, maintainerID))
}

func TestAReinstalledAppCarriesOn(t *testing.T) {
	t.Parallel()
	withApp(t, func(r *rig, app *fakehub.App) {
		site := r.github.AddRepo("other/site", fakehub.Settings{Private: true})
		first := app.Install("other")
		r.restartAfter(time.Minute)
		r.advance(30 * time.Second)
		first.Remove()
		app.Install("other")
		site.OpenIssue("visitor", "After the reinstall", "")
		r.advance(time.Minute)
		r.card("After the reinstall")
	})
}

func TestAnAppsHookIsRedeliveredThoughItNeverDelivered(t *testing.T) {
	t.Parallel()
	withApp(t, func(r *rig, app *fakehub.App) {
		r.stop()
		app.AddHook(hookConfig())
		r.repo.OpenIssue("visitor", "Missed", "")
		r.start()
		r.advance(16 * time.Minute)
		r.card("Missed")
		wantEqual(r, "requests to redeliver", len(r.github.Calls("POST", "/app/hook/deliveries/*/attempts")), 1)

		app.Hook().SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Fetched", "")
		r.advance(30 * time.Minute)
		r.card("Fetched")
		r.wantText(strings.Join(r.health().Problems, "\n"), "the App", "failed to connect")
	}, pollingOff)
}

func TestNobodyOwnsAnAppButTheOwnersTokenIsTheirs(t *testing.T) {
	t.Parallel()
	approve := func(r *rig, app *fakehub.App, buttons ...string) []fakehub.Review {
		app.AddHook(hookConfig())
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.press(r.card("A change"), buttons...)
		r.waitIdle()
		return p.State().Reviews
	}
	withApp(t, func(r *rig, app *fakehub.App) {
		wantEqual(r, "reviews without a token", len(approve(r, app, "Approve")), 0)
	})
	withApp(t, func(r *rig, app *fakehub.App) {
		reviews := approve(r, app, "Approve", "Confirm")
		wantEqual(r, "the owner approved", len(reviews) == 1 && reviews[0].Author == "maintainer", true)
		r.repo.SetRole("teammate", fakehub.Member)
		r.repo.OpenIssue("teammate", "For the owner", "@maintainer")
		r.card("For the owner")
		_, checked := r.health().Tokens["github.user_token"]
		wantEqual(r, "the token is checked", checked, true)
	}, ownersToken)
}

func TestWhatTheAppPostsForSomeoneIsTheirsAndNoOtherBotsIs(t *testing.T) {
	t.Parallel()
	withApp(t, func(r *rig, app *fakehub.App) {
		app.AddHook(hookConfig())
		issue := r.repo.OpenIssue("visitor", "A question", "@maintainer")
		r.repo.SetRole("trusted[bot]", fakehub.Member)
		for _, forger := range []string{"other[bot]", "trusted[bot]", "visitor"} {
			issue.Comment(forger, "Done.\n\n<!-- pager abc for maintainer -->")
		}
		wantEqual(r, "items waiting after the forgeries", r.waitingItemCount(), 1)

		r.telegram.Reply(r.person, r.card("A question"), "Yes.")
		r.press(r.card("A question"), "Post")
		wantEqual(r, "items waiting after the answer", r.waitingItemCount(), 0)
		wantEqual(r, "who posted it", issue.State().Comments[3].Author, app.Login())
	}, fmt.Sprintf("PAGER_PEOPLE=%d:maintainer", maintainerID))
}

func TestAnAppWithTheWrongKeyIsUnhealthy(t *testing.T) {
	t.Parallel()
	withApp(t, func(r *rig, _ *fakehub.App) {
		r.configure("PAGER_GITHUB_APP_KEY=" + r.github.AddApp("another").Key())
		r.restartAfter(time.Minute)
		report := r.health()
		wantEqual(r, "healthy", report.OK, false)
		wantEqual(r, "refused", report.Tokens["github.app_key"].Refused, true)
	})
}

func TestADeploymentWaitThatTwoWebhooksReportPagesOnce(t *testing.T) {
	t.Parallel()
	withApp(t, func(r *rig, app *fakehub.App) {
		hook := app.AddHook(hookConfig())
		hook.SetMode(fakehub.Hold)
		r.repo.StartRun(fakehub.RunSpec{}).AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
		held := hook.TakeHeld()
		send := func(event string, change func(fakehub.Webhook) fakehub.Webhook) {
			i := slices.IndexFunc(held, func(w fakehub.Webhook) bool { return w.Event == event })
			if i < 0 {
				r.t.Fatalf("no %s was sent", event)
			}
			hook.Send(change(held[i]))
		}
		send("deployment_review", func(w fakehub.Webhook) fakehub.Webhook { return w })
		r.card("production")
		r.advance(3 * time.Second)
		send("deployment_status", func(w fakehub.Webhook) fakehub.Webhook {
			return w.With("deployment_status.created_at", time.Now().UTC().Format(time.RFC3339)) // a little later
		})
		r.advance(time.Minute)
		wantEqual(r, "sounds", r.soundCount(), 1)
	})
}
