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

// reuseName renames the repository, and gives its name to a new, private one.
func (r *rig) reuseName() *fakehub.Repo {
	r.repo.Rename("maintainer", "acme/store")
	successor := r.github.AddRepo("acme/shop", fakehub.Settings{Private: true})
	successor.SetRole("maintainer", fakehub.Owner)
	return successor
}

// callsAbout counts the calls that a repository has had, by its id or by its name.
func (r *rig) callsAbout(repo *fakehub.Repo) (n int) {
	for _, call := range r.github.Calls("", "") {
		byID := strings.HasPrefix(call.Path, fmt.Sprint("/repositories/", repo.ID()))
		n += oneIf(byID || strings.HasPrefix(call.Path, "/repos/"+repo.FullName()))
	}
	return n
}

func (r *rig) storedRepo(repo *fakehub.Repo) item.Repo {
	r.t.Helper()
	r.waitIdle()
	stored, err := r.Pager.Records.CurrentRepo(item.Repo{ID: repo.ID()})
	r.must(err)
	return stored
}

func TestAnActionReachesItsOwnRepositoryThoughAnotherHasTheName(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"close an issue", "close a pull request", "comment", "reply in a review", "merge", "rerun"} {
		t.Run(name, func(t *testing.T) {
			withEachCredential(t, func(r *rig) {
				buttons, happened := actionCases()[name].prepare(r)
				card := r.card()
				r.hook.SetMode(fakehub.Hold)
				successor := r.reuseName()
				successor.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "The secret plan"})

				r.press(card, buttons...)
				r.advance(time.Minute)
				wantEqual(r, "times it happened", happened(), 1)
				wantEqual(r, "calls about the other repository", r.callsAbout(successor), 0)
				r.wantErased("secret plan")
			})
		})
	}
}

func TestDetailsAreOfTheItemsOwnRepository(t *testing.T) {
	t.Parallel()
	withEachCredential(t, func(r *rig) {
		r.hook.SetMode(fakehub.Hold)
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}).SetCheck("lint", "failure")
		late := r.hook.TakeHeld()[0]
		r.reuseName().OpenPull(fakehub.PullSpec{By: "maintainer", Title: "The secret plan"})

		r.hook.Send(late)
		r.card("A change", "acme/store#1", "lint")
		r.wantErased("secret plan")
	})
}

func TestSettingsThatNameAReusedNameWatchBothRepositories(t *testing.T) {
	t.Parallel()
	const named = "PAGER_GITHUB_REPOS=acme/shop"
	test := func(r *rig) {
		r.advance(time.Minute)
		successor := r.reuseName()
		successor.OpenIssue("visitor", "In the new one", "")
		r.repo.OpenIssue("visitor", "In the old one", "")
		r.repo.OpenDiscussion("visitor", "Asked in the old one", "")
		r.advance(time.Hour + slowPoll)
		r.card("In the new one", "acme/shop#1")
		r.card("In the old one", "acme/store#1")
		r.card("Asked in the old one", "acme/store#2")
	}
	t.Run("token", func(t *testing.T) { withPollingOnly(t, test, named) })
	t.Run("App", func(t *testing.T) { withApp(t, func(r *rig, _ *fakehub.App) { test(r) }, named) })
}

func TestAMissedWebhookIsRedeliveredThoughAnotherRepositoryHasTheName(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.reuseName()
		r.repo.OpenIssue("visitor", "Missed", "")
		r.hook.SetMode(fakehub.Deliver)
		r.advance(time.Hour)
		r.card("Missed", "acme/store#1")
	}, pollingOff)
}

func TestAnAppFollowsARepositoryToAnotherInstallation(t *testing.T) {
	t.Parallel()
	for _, private := range []bool{false, true} {
		withApp(t, func(r *rig, app *fakehub.App) {
			r.hook = app.AddHook(hookConfig())
			r.repo.SetPrivate("maintainer", private)
			before, after := r.repo.OpenIssue("visitor", "Before", ""), r.repo.OpenIssue("visitor", "After", "")
			r.press(r.card("Before"), "Close", "Completed")
			r.waitIdle()

			r.hook.SetMode(fakehub.Hold)
			app.Install("other")
			r.repo.Rename("maintainer", "other/shop")
			stranger := r.github.AddRepo("acme/shop", fakehub.Settings{})
			r.press(r.card("After"), "Close", "Completed")
			r.waitIdle()
			wantEqual(r, "both are closed", before.State().Closed && after.State().Closed, true)
			wantEqual(r, "calls about the other repository", r.callsAbout(stranger), 0)
		}, pollingOff)
	}
}

func TestNothingFollowsATransferredIssue(t *testing.T) {
	t.Parallel()
	for _, buttons := range [][]string{{"Close", "Completed"}, {"Post"}} {
		withPager(t, func(r *rig) {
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
			r.advance(time.Minute)
			r.wantText(strings.ToLower(r.refresh(card).Text), "moved")
			wantEqual(r, "calls about the other repository", r.callsAbout(vault), 0)
			r.wantErased("secret plan")
		}, pollingOff)
	}
}

func TestAServerWithoutRoutesByIDIsCalledByANameThatHasTheSameID(t *testing.T) {
	t.Parallel()
	withEachCredential(t, func(r *rig) {
		r.github.Inject(fakehub.Fault{
			Path: "/repositories/*", Reply: fakehub.Status(http.StatusNotFound, `{"message":"Not Found"}`),
		})
		r.restartAfter(time.Second) // pager forgets that a call by id has worked
		first := r.repo.OpenIssue("visitor", "First", "")
		r.repo.OpenIssue("visitor", "Second", "")
		r.press(r.card("First"), "Close", "Completed")
		r.waitIdle()
		wantEqual(r, "the first is closed", first.State().Closed, true)

		r.hook.SetMode(fakehub.Hold)
		successor := r.reuseName()
		successor.OpenIssue("maintainer", "Theirs", "")
		theirs := successor.OpenIssue("maintainer", "Theirs too", "")
		r.press(r.card("Second"), "Close", "Completed")
		r.card("Second", "Not Found")
		wantEqual(r, "the other repository's issue is closed", theirs.State().Closed, false)
	})
}

func TestAMissedChangeOfARepositoryIsRecovered(t *testing.T) {
	t.Parallel()
	for name, fetched := range map[string]bool{"redelivered": false, "fetched": true} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.hook.SetMode(fakehub.Drop)
				r.repo.SetPrivate("maintainer", true)
				if !fetched {
					r.hook.SetMode(fakehub.Deliver)
				}
				r.advance(time.Hour)
				wantEqual(r, "it is known to be private", r.storedRepo(r.repo).Private, true)
			}, pollingOff)
		})
	}
}

func TestDetailsTellThatARepositoryHasTurnedPrivate(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Hold)
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		late := r.hook.TakeHeld()[0]
		r.repo.SetPrivate("maintainer", true)
		p.Edit("maintainer", "The secret plan", "")
		fix := r.github.Inject(fakehub.Fault{Path: fmt.Sprint("/repositories/", r.repo.ID()), Reply: fakehub.BadGateway})

		r.hook.Send(late)
		r.advance(time.Minute)
		r.wantErased("secret plan")
		fix()
		r.advance(10 * time.Minute)
		rec := r.record(item.ThreadID(item.KindPull, r.repo.ID(), p.Number()))
		wantEqual(r, "the title", rec.Thread.Header.Title, "The secret plan")
		wantEqual(r, "it is stored as private", rec.Repo.Private, true)
	}, pollingOff)
}
