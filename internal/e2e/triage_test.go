package e2e

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// withTeamEachWay runs a test with the three [people], once with webhooks and once with
// polling. arrive waits until pager has heard of what has happened on GitHub.
func withTeamEachWay(t *testing.T, test func(r *rig, arrive func()), settings ...string) {
	t.Run("webhook", func(t *testing.T) {
		withTeam(t, func(r *rig) { test(r, func() { r.advance(3 * time.Minute) }) }, settings...)
	})
	t.Run("polling", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			r := newPollingRig(t, append(settings, people)...)
			r.github.AddToken(fakehub.Token{Value: "reviewer-token", Login: "reviewer"})
			r.repo.SetRole("reviewer", fakehub.Member)
			r.start()
			r.advance(90 * time.Second)
			test(r, func() { r.advance(3 * time.Minute) })
		})
	})
}

// wantMark fails unless the names of a card and of its topic begin with a mark.
func (r *rig) wantMark(card fakegram.Message, mark string) {
	r.t.Helper()
	for _, text := range []string{r.refresh(card).Text, r.topic(card).Name} {
		if !strings.HasPrefix(text, mark+" ") {
			r.t.Errorf("%q does not begin with %s", text, mark)
		}
	}
}

// askTwoForReviews opens a pull request that waits for the maintainer and the reviewer.
func (r *rig) askTwoForReviews() {
	p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
	p.RequestReview("teammate", "maintainer")
	p.RequestReview("teammate", "reviewer")
}

func TestDoneLeavesOtherPeoplesTurns(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		r.askTwoForReviews()
		arrive()
		card := r.card("Teamwork")
		r.pressAs(reviewer, card, "Done")
		r.wantText(r.refresh(card).Text, "maintainer's turn", reviewer.Name+" is done with their part")
		wantEqual(r, "who is mentioned", mentioned(r.refresh(card)), "[1001]")
		r.press(card, "Done")
		r.wantMark(card, "✔️")
		r.pressAs(reviewer, card, "Undo")
		wantEqual(r, "who is mentioned after Undo", mentioned(r.refresh(card)), "[1002]")
	})
}

func TestSomeoneWithNoTurnIsAskedWhetherTheyMeanEveryone(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		r.askTwoForReviews()
		arrive()
		card := r.card("Teamwork")
		r.wantText(r.pressAs(teammate, card, "Done").Text, "not your turn", "Done for everyone?")
		r.pressAs(teammate, card, "Cancel")
		r.wantListedAs("Teamwork", "open")
		r.wantText(r.pressAs(teammate, card, "Later", "1h", "Confirm").Text, "Back on")
		r.wantMark(card, "⏰")
		r.advance(61 * time.Minute)
		r.wantText(r.card("Teamwork").Text, "maintainer's", "Reviewer's")
		wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
	})
}

func TestOnePersonsLaterComesBackWhileOthersTurnsWait(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		r.askTwoForReviews()
		arrive()
		first := r.card("Teamwork")
		r.pressAs(reviewer, first, "Later", "1h")
		r.restartAfter(30 * time.Minute)
		wantEqual(r, "who is mentioned meanwhile", mentioned(r.card("Teamwork")), "[1001]")
		r.advance(31 * time.Minute)
		second := r.card("Teamwork", "Reviewer's")
		wantEqual(r, "it is a new card with a sound", second.ID != first.ID && !second.Silent, true)
	})
}

func TestOnePersonsIgnoreDoesNotHideAMentionOfAnother(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		issue := r.repo.OpenIssue("visitor", "Question", "")
		arrive()
		r.press(r.card("Question"), "Ignore")
		sounds := func(text string) int { return r.soundsDuring(func() { issue.Comment("visitor", text) }) }
		wantEqual(r, "sounds for who ignores it", sounds("@maintainer?"), 0)
		wantEqual(r, "sounds for another", sounds("@reviewer?"), 1)
		wantEqual(r, "who is mentioned", mentioned(r.card("Question")), "[1002]")
	})
}

func TestOnesOwnReplyDoesNotCancelLater(t *testing.T) {
	t.Parallel()
	test := func(r *rig, arrive func()) {
		issue := r.repo.OpenIssue("visitor", "Question", "")
		arrive()
		first := r.card("Question")
		r.press(first, "Later", "1h")
		issue.Comment("maintainer", "I will look after lunch")
		arrive()
		r.wantMark(first, "⏰")
		r.advance(time.Hour)
		second := r.card("Question", "maintainer's turn", "Put off with Later")
		wantEqual(r, "it is a new card with a sound", second.ID != first.ID && !second.Silent, true)
		r.restartAfter(day)
		r.wantListedAs("Question", "open")
		issue.Comment("maintainer", "Here is how")
		arrive()
		r.wantMark(second, "↪️")
	}
	withTeamEachWay(t, test)
	t.Run("a sole user", func(t *testing.T) { withPager(t, func(r *rig) { test(r, r.waitIdle) }) })
}

func TestReplyThenCloseWorksFromOneCard(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		issue := r.repo.OpenIssue("visitor", "Question", "")
		arrive()
		card := r.card("Question")
		r.press(card, "Reply")
		r.telegram.Reply(r.person, card, "That is as designed.")
		r.press(card, "Post")
		arrive()
		r.wantMark(card, "↪️")
		r.wantButtons(card, "Reply", "Close", "More", "Open")
		r.press(card, "Close", "Completed")
		arrive()
		wantEqual(r, "it is closed", issue.State().Closed, true)
		r.wantMark(card, "✅")
		r.wantButtons(card, "Open")
		wantEqual(r, "sounds", r.soundCount(), 1)

		issue.Reopen("maintainer")
		arrive()
		r.wantButtons(card, "Reply", "Close", "More", "Open")
	})
}

func TestAQuietPullRequestCanBeMergedWeeksLater(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		arrive()
		card := r.card("A change")
		p.Comment("maintainer", "After the release")
		arrive()
		r.restartAfter(45 * day)
		r.advance(time.Hour) // for the sweep
		r.pressAs(reviewer, card, "Merge", "Confirm")
		arrive()
		wantEqual(r, "merged by", p.State().ClosedBy, "reviewer")
		r.wantMark(card, "✅")
	})
}

func TestAFailedActionOnAQuietThreadIsShownAndCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Question", "")
		card := r.card()
		issue.Comment("maintainer", "As designed")
		r.removeTokenPermissions(fakehub.Issues, fakehub.PullRequests)
		r.press(card, "Close", "Completed")
		r.advance(time.Minute)
		r.wantText(r.refresh(card).Text, "Could not close it")
		r.wantButtons(card, "Reply", "Close", "More", "Open")
	})
}

func TestOnlyWhatIsFinishedGetsATick(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, _ func()) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Unwanted"})
		for _, name := range []string{"staging", "production"} {
			r.repo.StartRun(fakehub.RunSpec{}).AwaitReview(fakehub.Environment{Name: name, Reviewers: []string{"reviewer"}})
		}
		r.advance(slowPoll)
		pull, staging, production := r.card("Unwanted"), r.card("Deploy to staging"), r.card("Deploy to production")
		p.Close("maintainer")
		r.pressAs(reviewer, staging, "Deploy", "Confirm")
		r.pressAs(reviewer, production, "Reject", "Confirm")
		r.advance(slowPoll)
		r.wantMark(pull, "🚫")
		r.wantMark(staging, "✅")
		r.wantMark(production, "⛔")
	})
}

func TestTheCardTheListAndWhySayWhoseTurnItIs(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		issue := r.repo.OpenIssue("visitor", "Question", "For @reviewer")
		opened := time.Now().UTC()
		arrive()
		since := " turn since " + opened.Format("2 Jan 15:04") + "\n"
		r.card("Anyone's"+since+"visitor opened it", "Reviewer's"+since+"Mentioned by visitor")
		r.wantWhy(issue.URL(), "It is anyone's turn since 1 Jan", "It is reviewer's turn since 1 Jan", "“mention”")
		items, err := r.Pager.Dashboard().Items()
		r.must(err)
		var turns []string
		for _, turn := range items[0].Turns {
			turns = append(turns, turn.Whose()+": "+turn.Text)
		}
		wantEqual(r, "the listed turns", strings.Join(turns, ", "), "anyone: visitor opened it, reviewer: Mentioned by visitor")
	})
}

func TestARuleDropsOneReasonAndLeavesTheOthers(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		issue := r.repo.OpenIssue("teammate", "Plans", "For @maintainer")
		arrive()
		r.wantNoCard()
		r.wantWhy(issue.URL(), "by rule 1, which drops it")
		issue.Comment("reviewer", "@teammate, is this yours?") // it is also a comment on their issue
		arrive()
		wantEqual(r, "who is mentioned", mentioned(r.card("Plans", "reviewer commented")), "[1003]")
		mention := func() { issue.EditComment("reviewer", issue.State().Comments[0].ID, "@maintainer!") }
		wantEqual(r, "sounds for another mention", r.soundsDuring(mention), 0)
	}, "[[rules]]\nreason = 'mention'\naction = 'drop'")
}

func TestASilentTurnMakesNoSoundBesideALouderOne(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, _ func()) {
		issue := r.repo.OpenIssue("visitor", "Question", "")
		r.advance(time.Hour)
		wantEqual(r, "sounds for the outsider", r.soundCount(), 1)
		wantEqual(r, "sounds for an assignment", r.soundsDuring(func() { issue.Assign("teammate", "reviewer") }), 0)
		r.card("Assigned by teammate")
	}, "[[rules]]\nreason = 'assignment'\naction = 'silent'")
}

func TestNotForMyFailingChecksIsThreeLines(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		p.SetCheck("test", "failure")
		r.advance(2 * slowPoll)
		r.wantNoCard()
		r.wantWhy(p.URL(), "by rule 1, which drops it")
		p.Comment("reviewer", "This breaks Windows")
		arrive()
		r.wantNoText(r.card("teammate's turn", "This breaks Windows").Text, "Its checks fail")
	}, "[[rules]]\nreason = 'checks'\naction = 'drop'")
}

func TestARuleThatWakesAThreadGivesAnyonesTurn(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		issue := r.repo.OpenIssue("teammate", "Plans", "")
		arrive()
		card := r.card("Anyone's turn", "teammate opened it")
		issue.Comment("reviewer", "Agreed")
		arrive()
		r.wantNoText(r.refresh(card).Text, "Anyone's turn")
	}, "[[rules]]\nauthor = 'teammate'\naction = 'page'")
}

func TestWhatARuleMakesUrgentStaysUntilItIsClosedOrDone(t *testing.T) {
	t.Parallel()
	withTeamEachWay(t, func(r *rig, arrive func()) {
		first, second := r.repo.OpenIssue("visitor", "Site down", ""), r.repo.OpenIssue("visitor", "Shop down", "")
		arrive()
		first.Comment("teammate", "Seeing it too")
		second.Comment("teammate", "Seeing it too")
		arrive()
		r.wantListedAs("Site down", "open")
		r.wantListedAs("Shop down", "open")
		first.Close("teammate")
		r.pressAs(reviewer, r.card("Shop down"), "Done")
		second.Comment("maintainer", "It is back")
		arrive()
		r.wantMark(r.card("Site down"), "✅")
		r.wantMark(r.card("Shop down"), "✔️")
	}, "[[rules]]\nkind = 'issue'\naction = 'urgent'")
}
