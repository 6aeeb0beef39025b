package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

// playEachCredential runs a test with a token and with an App. Both have a hook, and neither polls.
func playEachCredential(t *testing.T, test func(*rig)) {
	t.Run("token", func(t *testing.T) { play(t, test, unpolled) })
	t.Run("App", func(t *testing.T) {
		playApp(t, func(r *rig, app *fakehub.App) {
			r.hook = app.AddHook(stageHook())
			test(r)
		}, unpolled)
	})
}

// reuseName renames the repository, and gives its name to a new, private one.
func (r *rig) reuseName() *fakehub.Repo {
	r.repo.Rename("maintainer", "acme/store")
	usurper := r.github.AddRepo("acme/shop", fakehub.Settings{Private: true})
	usurper.SetRole("maintainer", fakehub.Owner)
	return usurper
}

// callsAbout counts the calls that a repository has had, by its id or by its name.
func (r *rig) callsAbout(repo *fakehub.Repo) (n int) {
	for _, call := range r.github.Calls("", "") {
		byID := strings.HasPrefix(call.Path, fmt.Sprint("/repositories/", repo.ID()))
		n += times(byID || strings.HasPrefix(call.Path, "/repos/"+repo.FullName()))
	}
	return n
}

func (r *rig) storedRepo(repo *fakehub.Repo) item.Repo {
	r.t.Helper()
	r.settle()
	stored, err := r.Pager.Records.CurrentRepo(item.Repo{ID: repo.ID()})
	r.must(err)
	return stored
}

func TestAnActionReachesItsOwnRepositoryThoughAnotherHasTheName(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"close an issue", "close a pull request", "comment", "reply in a review", "merge", "rerun"} {
		t.Run(name, func(t *testing.T) {
			playEachCredential(t, func(r *rig) {
				buttons, happened := deeds()[name].prepare(r)
				card := r.card()
				r.hook.SetMode(fakehub.Hold)
				usurper := r.reuseName()
				usurper.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "The secret plan"})

				r.press(card, buttons...)
				r.pass(time.Minute)
				equal(r, "times it happened", happened(), 1)
				equal(r, "calls about the other repository", r.callsAbout(usurper), 0)
				r.keepsNowhere("secret plan")
			})
		})
	}
}

func TestDetailsAreOfTheItemsOwnRepository(t *testing.T) {
	t.Parallel()
	playEachCredential(t, func(r *rig) {
		r.hook.SetMode(fakehub.Hold)
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}).SetCheck("lint", "failure")
		late := r.hook.TakeHeld()[0]
		r.reuseName().OpenPull(fakehub.PullSpec{By: "maintainer", Title: "The secret plan"})

		r.hook.Send(late)
		r.card("A change", "acme/store#1", "lint")
		r.keepsNowhere("secret plan")
	})
}

func TestSettingsThatNameAReusedNameWatchBothRepositories(t *testing.T) {
	t.Parallel()
	const named = "PAGER_GITHUB_REPOS=acme/shop"
	test := func(r *rig) {
		r.pass(time.Minute)
		usurper := r.reuseName()
		usurper.OpenIssue("visitor", "In the new one", "")
		r.repo.OpenIssue("visitor", "In the old one", "")
		r.repo.OpenDiscussion("visitor", "Asked in the old one", "")
		r.pass(time.Hour + slowPoll)
		r.card("In the new one", "acme/shop#1")
		r.card("In the old one", "acme/store#1")
		r.card("Asked in the old one", "acme/store#2")
	}
	t.Run("token", func(t *testing.T) { playPolled(t, test, named) })
	t.Run("App", func(t *testing.T) { playApp(t, func(r *rig, _ *fakehub.App) { test(r) }, named) })
}

func TestAMissedWebhookIsRedeliveredThoughAnotherRepositoryHasTheName(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.reuseName()
		r.repo.OpenIssue("visitor", "Missed", "")
		r.hook.SetMode(fakehub.Deliver)
		r.pass(time.Hour)
		r.card("Missed", "acme/store#1")
	}, unpolled)
}

func TestAnAppFollowsARepositoryToAnotherInstallation(t *testing.T) {
	t.Parallel()
	for _, private := range []bool{false, true} {
		playApp(t, func(r *rig, app *fakehub.App) {
			r.hook = app.AddHook(stageHook())
			r.repo.SetPrivate("maintainer", private)
			before, after := r.repo.OpenIssue("visitor", "Before", ""), r.repo.OpenIssue("visitor", "After", "")
			r.press(r.card("Before"), "Close", "Confirm")
			r.settle()

			r.hook.SetMode(fakehub.Hold)
			app.Install("other")
			r.repo.Rename("maintainer", "other/shop")
			stranger := r.github.AddRepo("acme/shop", fakehub.Settings{})
			r.press(r.card("After"), "Close", "Confirm")
			r.settle()
			equal(r, "both are closed", before.State().Closed && after.State().Closed, true)
			equal(r, "calls about the other repository", r.callsAbout(stranger), 0)
		}, unpolled)
	}
}

func TestNothingFollowsATransferredIssue(t *testing.T) {
	t.Parallel()
	for _, buttons := range [][]string{{"Close", "Confirm"}, {"Post"}} {
		play(t, func(r *rig) {
			issue := r.repo.OpenIssue("visitor", "A bug", "")
			card := r.card("A bug")
			if buttons[0] == "Post" {
				r.telegram.Reply(r.person, card, "Thanks!")
			}
			vault := r.github.AddRepo("maintainer/vault", fakehub.Settings{Private: true})
			r.hook.SetMode(fakehub.Hold)
			moved := issue.Transfer("maintainer", vault)
			moved.Edit("maintainer", "The secret plan", "")

			r.press(card, buttons...)
			r.pass(time.Minute)
			r.says(strings.ToLower(r.now(card).Text), "moved")
			equal(r, "calls about the other repository", r.callsAbout(vault), 0)
			r.keepsNowhere("secret plan")
		}, unpolled)
	}
}

func TestAServerWithoutRoutesByIDIsCalledByANameThatHasTheSameID(t *testing.T) {
	t.Parallel()
	playEachCredential(t, func(r *rig) {
		r.github.Inject(fakehub.Fault{Path: "/repositories/*", Reply: fakehub.Status(http.StatusNotFound, `{"message":"Not Found"}`)})
		r.away(time.Second) // it forgets that a call by id has worked
		first := r.repo.OpenIssue("visitor", "First", "")
		r.repo.OpenIssue("visitor", "Second", "")
		r.press(r.card("First"), "Close", "Confirm")
		r.settle()
		equal(r, "the first is closed", first.State().Closed, true)

		r.hook.SetMode(fakehub.Hold)
		usurper := r.reuseName()
		usurper.OpenIssue("maintainer", "Theirs", "")
		theirs := usurper.OpenIssue("maintainer", "Theirs too", "")
		r.press(r.card("Second"), "Close", "Confirm")
		r.card("Second", "Not Found")
		equal(r, "the other repository's issue is closed", theirs.State().Closed, false)
	})
}

func TestAMissedChangeOfARepositoryIsGotBack(t *testing.T) {
	t.Parallel()
	for name, fetched := range map[string]bool{"redelivered": false, "fetched": true} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.hook.SetMode(fakehub.Drop)
				r.repo.SetPrivate("maintainer", true)
				if !fetched {
					r.hook.SetMode(fakehub.Deliver)
				}
				r.pass(time.Hour)
				equal(r, "it is known to be private", r.storedRepo(r.repo).Private, true)
			}, unpolled)
		})
	}
}

func TestDetailsTellThatARepositoryHasTurnedPrivate(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Hold)
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		late := r.hook.TakeHeld()[0]
		r.repo.SetPrivate("maintainer", true)
		p.Edit("maintainer", "The secret plan", "")
		mend := r.github.Inject(fakehub.Fault{Path: fmt.Sprint("/repositories/", r.repo.ID()), Reply: fakehub.BadGateway})

		r.hook.Send(late)
		r.pass(time.Minute)
		r.keepsNowhere("secret plan")
		mend()
		r.pass(10 * time.Minute)
		rec := r.record(item.ThreadID(item.KindPull, r.repo.ID(), p.Number()))
		equal(r, "the title", rec.Thread.Header.Title, "The secret plan")
		equal(r, "it is stored as private", rec.Repo.Private, true)
	}, unpolled)
}
