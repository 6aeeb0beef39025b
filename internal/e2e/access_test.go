package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

const accessCard = "pager cannot read 1 repository"

// A blindness is a way for pager to lose sight of acme/shop.
type blindness struct {
	cause func(*rig) (cure func())
	says  string
}

func blindnesses() map[string]blindness {
	return map[string]blindness{
		"the token keeps only Metadata": {func(r *rig) func() {
			r.tokenLacks(fakehub.Issues, fakehub.PullRequests, fakehub.Actions, fakehub.Contents, fakehub.Checks, fakehub.Statuses, fakehub.RepoHooks)
			return func() { r.tokenLacks() }
		}, "issues or pull requests or workflow runs in acme/shop"},
		"the repository is not found": {func(r *rig) func() {
			return r.github.Inject(fakehub.Fault{Path: "/repos/acme/shop*", Reply: fakehub.Status(404, `{"message":"Not Found"}`)})
		}, "anything in acme/shop"},
	}
}

// inEachBlindness runs a test for each blindness and each way in which pager hears from GitHub.
func inEachBlindness(t *testing.T, test func(*rig, blindness)) {
	for name, b := range blindnesses() {
		run := func(r *rig) { test(r, b) }
		t.Run(name+", with webhooks alone", func(t *testing.T) { play(t, run, unpolled) })
		t.Run(name+", with both", func(t *testing.T) { play(t, run, polled) })
		t.Run(name+", with polling alone", func(t *testing.T) { playPolled(t, run) })
	}
}

func TestARepositoryThatCannotBeReadIsAProblemWithinAnHourAndMakesOneCard(t *testing.T) {
	t.Parallel()
	inEachBlindness(t, func(r *rig, b blindness) {
		issue := r.repo.OpenIssue("visitor", "Waits", "")
		r.pass(5 * time.Minute) // just after a check, so the next is as far off as it can be
		cure := b.cause(r)
		r.pass(time.Hour)
		r.says(r.check(exitFailure), b.says)
		card := r.card(accessCard, "acme/shop")

		r.away(2 * day)
		r.says(r.check(exitFailure), b.says)
		r.pass(time.Hour)
		equal(r, "sounds", r.sounds(), 2)
		equal(r, "how the issue ended", r.record(r.issueID(issue)).Thread.Header.Ended, "")
		equal(r, "items waiting", r.waiting(), 2)

		cure()
		r.pass(15 * time.Minute)
		r.says(r.check(exitOK), "Past problem")
		r.offers(card)
	})
}

func TestDoneSettlesAnUnreadableRepositorysItemsUntilAccessReturns(t *testing.T) {
	t.Parallel()
	inEachBlindness(t, func(r *rig, b blindness) {
		r.repo.OpenIssue("visitor", "Waits", "")
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.repo.StartRun(fakehub.RunSpec{Workflow: "Nightly"}).Finish("failure")
		r.pass(5 * time.Minute)
		cure := b.cause(r)
		r.pass(time.Hour)
		r.press(r.card(accessCard), "Done")
		equal(r, "items waiting after Done", r.waiting(), 0)
		r.says(r.check(exitOK), "Done was pressed")

		r.away(time.Hour)
		equal(r, "sounds while it lasts", r.soundsDuring(func() {}), 0)
		equal(r, "items waiting later", r.waiting(), 0)
		r.hides(strings.ToLower(r.transcript()), "deleted")
		r.check(exitOK)

		cure()
		r.pass(15 * time.Minute)
		equal(r, "items waiting once access has returned", r.waiting(), 3)
		equal(r, "open cards of the issue", r.openItems("Waits"), 1)

		b.cause(r)
		r.pass(time.Hour)
		r.check(exitFailure)
		equal(r, "open cards for the second loss", r.openItems(accessCard), 1)
	})
}

func TestWhatHappenedUnseenIsPolledWithin15MinutesOfAccessReturning(t *testing.T) {
	t.Parallel()
	for _, b := range blindnesses() {
		playPolled(t, func(r *rig) {
			cure := b.cause(r)
			r.repo.StartRun(fakehub.RunSpec{Workflow: "Nightly"}).Finish("failure")
			r.pass(26 * time.Hour)
			r.noCard("Nightly")
			cure()
			r.pass(15 * time.Minute)
			r.card("Nightly")
		})
	}
}

func TestDoneLeavesWhatCanStillBeReadAndWhatAWebhookTells(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Waits", "")
		r.repo.StartRun(fakehub.RunSpec{Workflow: "Nightly"}).Finish("failure")
		r.tokenLacks(fakehub.Issues)
		r.pass(time.Hour)
		r.press(r.card(accessCard), "Done")
		equal(r, "open cards of the issue", r.openItems("Waits"), 0)
		equal(r, "items waiting", r.waiting(), 1)

		issue.Comment("visitor", "Any news?")
		equal(r, "open cards after a comment", r.openItems("Any news?"), 1)
	})
}

func TestRunsThatKeepFailingToLoadAreAProblemThoughGitHubIsUp(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		r.break502("*/actions/runs")
		r.pass(time.Hour)
		r.says(r.check(exitFailure), "workflow runs in acme/shop", "502")
	})
}

func TestANameInTheSettingsThatGitHubDoesNotShowIsAProblemUntilItIsTakenOut(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.pass(time.Hour)
		r.says(r.check(exitFailure), "anything in acme/typo")
		card := r.card(accessCard, "acme/typo")
		r.configure("PAGER_GITHUB_REPOS=acme/shop")
		r.away(0)
		r.pass(5 * time.Minute)
		r.check(exitOK)
		r.offers(card)
	}, "PAGER_GITHUB_REPOS=acme/shop,acme/typo")
}

func TestWhatIsNoLossOfAccess(t *testing.T) {
	t.Parallel()
	for name, happen := range map[string]func(*rig){
		"a refusal of a quarter of an hour": func(r *rig) {
			r.tokenLacks(fakehub.Issues)
			r.pass(slowPoll)
			r.tokenLacks()
		},
		"issues that are turned off": func(r *rig) {
			r.repo.Configure(func(s *fakehub.Settings) { s.Off = []fakehub.Permission{fakehub.Issues} })
		},
		"a deletion that a webhook told of": func(r *rig) { r.repo.Delete("maintainer") },
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				happen(r)
				r.pass(7 * time.Hour)
				equal(r, "sounds", r.sounds(), 0)
				r.hides(r.health().Text(), "cannot read")
			}, polled)
		})
	}
}
