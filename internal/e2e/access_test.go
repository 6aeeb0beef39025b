package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

const accessCard = "pager cannot read 1 repository"

// An accessLoss is a way for pager to lose access to acme/shop.
type accessLoss struct {
	cause    func(*rig) (fix func())
	wantText string
}

func accessLosses() map[string]accessLoss {
	return map[string]accessLoss{
		"the token keeps only Metadata": {
			cause: func(r *rig) func() {
				r.removeTokenPermissions(fakehub.Issues, fakehub.PullRequests, fakehub.Actions, fakehub.Contents,
					fakehub.Checks, fakehub.Statuses, fakehub.RepoHooks)
				return func() { r.removeTokenPermissions() }
			},
			wantText: "issues or pull requests or workflow runs in acme/shop",
		},
		"the repository is not found": {
			cause: func(r *rig) func() {
				return r.github.Inject(fakehub.Fault{
					Path: "/repos/acme/shop*", Reply: fakehub.Status(404, `{"message":"Not Found"}`),
				})
			},
			wantText: "anything in acme/shop",
		},
	}
}

// withEachAccessLoss runs a test for each loss of access: with webhooks, with polling, and
// with both.
func withEachAccessLoss(t *testing.T, test func(*rig, accessLoss)) {
	for name, loss := range accessLosses() {
		run := func(r *rig) { test(r, loss) }
		t.Run(name+", with webhooks alone", func(t *testing.T) { withPager(t, run, pollingOff) })
		t.Run(name+", with both", func(t *testing.T) { withPager(t, run, pollingOn) })
		t.Run(name+", with polling alone", func(t *testing.T) { withPollingOnly(t, run) })
	}
}

func TestARepositoryThatCannotBeReadIsAProblemWithinAnHourAndMakesOneCard(t *testing.T) {
	t.Parallel()
	withEachAccessLoss(t, func(r *rig, loss accessLoss) {
		issue := r.repo.OpenIssue("visitor", "Waits", "")
		r.advance(5 * time.Minute) // just after a check, so the next is as far off as it can be
		fix := loss.cause(r)
		r.advance(time.Hour)
		r.wantText(r.wantHealth(exitFailure), loss.wantText)
		card := r.card(accessCard, "acme/shop")

		r.restartAfter(2 * day)
		r.wantText(r.wantHealth(exitFailure), loss.wantText)
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundCount(), 2)
		wantEqual(r, "how the issue ended", r.record(r.issueID(issue)).Thread.Header.Ended, "")
		wantEqual(r, "items waiting", r.waitingItemCount(), 2)

		fix()
		r.advance(15 * time.Minute)
		r.wantText(r.wantHealth(exitOK), "Past problem")
		r.wantButtons(card)
	})
}

func TestDoneSettlesAnUnreadableRepositorysItemsUntilAccessReturns(t *testing.T) {
	t.Parallel()
	withEachAccessLoss(t, func(r *rig, loss accessLoss) {
		r.repo.OpenIssue("visitor", "Waits", "")
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.repo.StartRun(fakehub.RunSpec{Workflow: "Nightly"}).Finish("failure")
		r.advance(5 * time.Minute)
		fix := loss.cause(r)
		r.advance(time.Hour)
		r.press(r.card(accessCard), "Done")
		wantEqual(r, "items waiting after Done", r.waitingItemCount(), 0)
		r.wantText(r.wantHealth(exitOK), "Done was pressed")

		r.restartAfter(time.Hour)
		wantEqual(r, "sounds while it lasts", r.soundsDuring(func() {}), 0)
		wantEqual(r, "items waiting later", r.waitingItemCount(), 0)
		r.wantNoText(strings.ToLower(r.transcript()), "deleted")
		r.wantHealth(exitOK)

		fix()
		r.advance(15 * time.Minute)
		wantEqual(r, "items waiting once access has returned", r.waitingItemCount(), 3)
		wantEqual(r, "open cards of the issue", r.openCardCount("Waits"), 1)

		loss.cause(r)
		r.advance(time.Hour)
		r.wantHealth(exitFailure)
		wantEqual(r, "open cards for the second loss", r.openCardCount(accessCard), 1)
	})
}

func TestWhatHappenedUnseenIsPolledWithin15MinutesOfAccessReturning(t *testing.T) {
	t.Parallel()
	for _, loss := range accessLosses() {
		withPollingOnly(t, func(r *rig) {
			fix := loss.cause(r)
			r.repo.StartRun(fakehub.RunSpec{Workflow: "Nightly"}).Finish("failure")
			r.advance(26 * time.Hour)
			r.wantNoCard("Nightly")
			fix()
			r.advance(15 * time.Minute)
			r.card("Nightly")
		})
	}
}

func TestDoneOnTheAccessCardKeepsItemsThatAreReadableOrGetWebhooks(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Waits", "")
		r.repo.StartRun(fakehub.RunSpec{Workflow: "Nightly"}).Finish("failure")
		r.removeTokenPermissions(fakehub.Issues)
		r.advance(time.Hour)
		r.press(r.card(accessCard), "Done")
		wantEqual(r, "open cards of the issue", r.openCardCount("Waits"), 0)
		wantEqual(r, "items waiting", r.waitingItemCount(), 1)

		issue.Comment("visitor", "Any news?")
		wantEqual(r, "open cards after a comment", r.openCardCount("Any news?"), 1)
	})
}

func TestRunsThatKeepFailingToLoadAreAProblemThoughGitHubIsUp(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.failWithBadGateway("*/actions/runs")
		r.advance(time.Hour)
		r.wantText(r.wantHealth(exitFailure), "workflow runs in acme/shop", "502")
	})
}

func TestANameInTheSettingsThatGitHubDoesNotShowIsAProblemUntilItIsTakenOut(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.advance(time.Hour)
		r.wantText(r.wantHealth(exitFailure), "anything in acme/typo")
		card := r.card(accessCard, "acme/typo")
		r.configure("PAGER_GITHUB_REPOS=acme/shop")
		r.restartAfter(0)
		r.advance(5 * time.Minute)
		r.wantHealth(exitOK)
		r.wantButtons(card)
	}, "PAGER_GITHUB_REPOS=acme/shop,acme/typo")
}

func TestHarmlessRefusalsAreNotALossOfAccess(t *testing.T) {
	t.Parallel()
	for name, happen := range map[string]func(*rig){
		"a refusal of a quarter of an hour": func(r *rig) {
			r.removeTokenPermissions(fakehub.Issues)
			r.advance(slowPoll)
			r.removeTokenPermissions()
		},
		"issues that are turned off": func(r *rig) {
			r.repo.Configure(func(s *fakehub.Settings) { s.Off = []fakehub.Permission{fakehub.Issues} })
		},
		"a deletion that a webhook told of": func(r *rig) { r.repo.Delete("maintainer") },
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				happen(r)
				r.advance(7 * time.Hour)
				wantEqual(r, "sounds", r.soundCount(), 0)
				r.wantNoText(r.health().Text(), "cannot read")
			}, pollingOn)
		})
	}
}

func TestAQuietThreadHasButtonsOnlyWhilePagerHasItsRepository(t *testing.T) {
	t.Parallel()
	watch := func(r *rig, repos string) {
		r.configure("PAGER_GITHUB_REPOS=" + repos)
		r.restartAfter(time.Minute)
	}
	for name, lose := range map[string]func(*rig) (fix func()){
		"it leaves the settings": func(r *rig) func() {
			r.addHookedRepo("blog")
			watch(r, "acme/blog")
			return func() { watch(r, "acme/*") }
		},
		"it cannot be read": func(r *rig) func() {
			fix := accessLosses()["the repository is not found"].cause(r)
			r.advance(time.Hour)
			r.press(r.card(accessCard), "Done")
			return fix
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Answered", "")
				card := r.card("Answered")
				issue.Comment("maintainer", "Try 2.1.")
				r.advance(time.Minute)
				r.wantButtons(card, "Reply", "Close", "More", "Open")

				fix := lose(r)
				r.advance(time.Minute)
				r.wantButtons(card, "Open")

				wantEqual(r, "sounds on its return", r.soundsDuring(fix), 0)
				r.advance(15 * time.Minute)
				r.wantButtons(card, "Reply", "Close", "More", "Open")
			})
		})
	}
}
