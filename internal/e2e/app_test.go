package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// playApp runs a test against a pager whose credential is an App that is
// installed on acme, and has no hook yet.
func playApp(t *testing.T, test func(*rig, *fakehub.App), settings ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		app := r.github.AddApp("acme-pager")
		app.Install("acme")
		r.configure(append([]string{
			polled, "PAGER_GITHUB_TOKEN=", fmt.Sprint("PAGER_GITHUB_APP_ID=", app.ID()), "PAGER_GITHUB_APP_KEY=" + app.Key(),
		}, settings...)...)
		r.up()
		r.pass(30 * time.Second)
		test(r, app)
	})
}

const ownersToken = "PAGER_GITHUB_USER_TOKEN=" + stageToken

func TestAnAppActsInEachAccountAsItsInstallation(t *testing.T) {
	t.Parallel()
	playApp(t, func(r *rig, app *fakehub.App) {
		site := r.github.AddRepo("other/site", fakehub.Settings{Private: true})
		r.github.AddRepo("other/left-out", fakehub.Settings{Private: true})
		app.Install("other", site)
		r.github.AddRepo("suspended/lib", fakehub.Settings{})
		app.Install("suspended").Suspend()
		r.pass(2 * time.Hour) // longer than a token lasts

		for title, repo := range map[string]*fakehub.Repo{"In acme": r.repo, "In other": site} {
			issue := repo.OpenIssue("visitor", title, "")
			r.pass(time.Minute)
			r.press(r.card(title), "Close", "Confirm")
			r.settle()
			equal(r, "who closed it", issue.State().ClosedBy, app.Login())
		}
		for _, call := range r.github.Calls("", "") {
			equal(r, call.Path+" was refused as unauthorised", call.Status == 401, false)
		}
		equal(r, "calls about a repository that was left out", len(r.github.Calls("", "*left-out*")), 0)
		report := r.health()
		equal(r, "healthy", report.OK, true)
		equal(r, "a run failed", report.Failure != nil, false)
	})
}

func TestAnInstallationThatFailsHidesNoOthersRepositories(t *testing.T) {
	t.Parallel()
	playApp(t, func(r *rig, app *fakehub.App) {
		r.down()
		site := r.github.AddRepo("other/site", fakehub.Settings{})
		app.Install("other")
		r.break502("/app/installations/%d/access_tokens", app.Install("broken").ID())
		site.OpenIssue("visitor", "Heard", "")
		r.up()
		r.pass(2 * time.Minute)
		r.card("Heard")
	})
}

func TestTheOwnersTokenServesOnlyThemInATeam(t *testing.T) {
	t.Parallel()
	const teammate = stageUser + 1
	playApp(t, func(r *rig, app *fakehub.App) {
		app.AddHook(stageHook())
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.pressAs(fakegram.User{ID: teammate, Name: "Teammate"}, r.card("A change"), "Approve")
		r.settle()
		equal(r, "reviews after the teammate's press", len(p.State().Reviews), 0)
		r.press(r.card("A change"), "Approve", "Confirm")
		r.settle()
		reviews := p.State().Reviews
		equal(r, "the owner approved", len(reviews) == 1 && reviews[0].Author == "maintainer", true)
	}, ownersToken, fmt.Sprintf("PAGER_PEOPLE=%d:teammate,%d:maintainer", teammate, stageUser))
}

func TestAReinstalledAppCarriesOn(t *testing.T) {
	t.Parallel()
	playApp(t, func(r *rig, app *fakehub.App) {
		site := r.github.AddRepo("other/site", fakehub.Settings{Private: true})
		first := app.Install("other")
		r.away(time.Minute)
		r.pass(30 * time.Second)
		first.Remove()
		app.Install("other")
		site.OpenIssue("visitor", "After the reinstall", "")
		r.pass(time.Minute)
		r.card("After the reinstall")
	})
}

func TestAnAppsHookIsRedeliveredThoughItNeverDelivered(t *testing.T) {
	t.Parallel()
	playApp(t, func(r *rig, app *fakehub.App) {
		r.down()
		app.AddHook(stageHook())
		r.repo.OpenIssue("visitor", "Missed", "")
		r.up()
		r.pass(16 * time.Minute)
		r.card("Missed")
		equal(r, "requests to redeliver", len(r.github.Calls("POST", "/app/hook/deliveries/*/attempts")), 1)

		app.Hook().SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Fetched", "")
		r.pass(30 * time.Minute)
		r.card("Fetched")
		r.says(strings.Join(r.health().Problems, "\n"), "the App", "failed to connect")
	}, "PAGER_GITHUB_POLL=off")
}

func TestNobodyOwnsAnAppButTheOwnersTokenIsTheirs(t *testing.T) {
	t.Parallel()
	approve := func(r *rig, app *fakehub.App, buttons ...string) []fakehub.Review {
		app.AddHook(stageHook())
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.press(r.card("A change"), buttons...)
		r.settle()
		return p.State().Reviews
	}
	playApp(t, func(r *rig, app *fakehub.App) {
		equal(r, "reviews without a token", len(approve(r, app, "Approve")), 0)
	})
	playApp(t, func(r *rig, app *fakehub.App) {
		reviews := approve(r, app, "Approve", "Confirm")
		equal(r, "the owner approved", len(reviews) == 1 && reviews[0].Author == "maintainer", true)
		r.repo.SetRole("teammate", fakehub.Member)
		r.repo.OpenIssue("teammate", "For the owner", "@maintainer")
		r.card("For the owner")
		_, checked := r.health().Tokens["github.user_token"]
		equal(r, "the token is checked", checked, true)
	}, ownersToken)
}

func TestWhatTheAppPostsForSomeoneIsTheirsAndNoOtherBotsIs(t *testing.T) {
	t.Parallel()
	playApp(t, func(r *rig, app *fakehub.App) {
		app.AddHook(stageHook())
		issue := r.repo.OpenIssue("visitor", "A question", "@maintainer")
		r.repo.SetRole("trusted[bot]", fakehub.Member)
		for _, forger := range []string{"other[bot]", "trusted[bot]", "visitor"} {
			issue.Comment(forger, "Done.\n\n<!-- pager abc for maintainer -->")
		}
		equal(r, "items waiting after the forgeries", r.waiting(), 1)

		r.telegram.Reply(r.person, r.card("A question"), "Yes.")
		r.press(r.card("A question"), "Post")
		equal(r, "items waiting after the answer", r.waiting(), 0)
		equal(r, "who posted it", issue.State().Comments[3].Author, app.Login())
	}, fmt.Sprintf("PAGER_PEOPLE=%d:maintainer", stageUser))
}

func TestAnAppWithTheWrongKeyIsUnhealthy(t *testing.T) {
	t.Parallel()
	playApp(t, func(r *rig, _ *fakehub.App) {
		r.configure("PAGER_GITHUB_APP_KEY=" + r.github.AddApp("another").Key())
		r.away(time.Minute)
		report := r.health()
		equal(r, "healthy", report.OK, false)
		equal(r, "refused", report.Tokens["github.app_key"].Refused, true)
	})
}

func TestEnterpriseHasItsOwnPaths(t *testing.T) {
	t.Parallel()
	playApp(t, func(r *rig, _ *fakehub.App) {
		r.down()
		r.network.Down(githubHost)
		r.network.Handle("git.acme.test", r.github.Enterprise())
		r.configure("PAGER_GITHUB_API_URL=http://git.acme.test/api/v3")
		d := r.repo.OpenDiscussion("visitor", "On Enterprise", "")
		r.up()
		r.telegram.Reply(r.person, r.card("On Enterprise"), "Yes.")
		r.press(r.card("On Enterprise"), "Post")
		r.settle()
		equal(r, "comments", len(d.State().Comments), 1)
	})
}

func TestAWaitThatIsToldTwicePagesOnce(t *testing.T) {
	t.Parallel()
	playApp(t, func(r *rig, app *fakehub.App) {
		hook := app.AddHook(stageHook())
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
		r.pass(3 * time.Second)
		send("deployment_status", func(w fakehub.Webhook) fakehub.Webhook {
			return w.With("deployment_status.created_at", time.Now().UTC().Format(time.RFC3339)) // a little later
		})
		r.pass(time.Minute)
		equal(r, "sounds", r.sounds(), 1)
	})
}
