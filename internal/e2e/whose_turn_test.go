package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

// withPeopleEachWay runs a test with the three [people], once with webhooks and once with polling alone.
func withPeopleEachWay(t *testing.T, test func(*rig)) {
	t.Run("by webhook", func(t *testing.T) { withTeam(t, test, pollingOff) })
	t.Run("by polling", func(t *testing.T) {
		withPollingOnly(t, func(r *rig) {
			r.repo.SetRole("reviewer", fakehub.Member)
			test(r)
		}, strings.Replace(people, `token = "reviewer-token"`, "", 1))
	})
}

// after does something on GitHub, lets pager catch up, and checks whose turn a thread then is,
// as in "anyone:outsider teammate:mention", and how often the chat has sounded.
func (r *rig) after(id item.ID, do func(), wantTurns string, wantSounds int) {
	r.t.Helper()
	sounds := r.soundsDuring(do)
	var turns []string
	if rec := r.record(id); rec.ID != "" {
		for _, turn := range rec.Turns(time.Now()) {
			turns = append(turns, fmt.Sprint(cmp.Or(turn.Person, "anyone"), ":", turn.Reason))
		}
	}
	slices.Sort(turns)
	wantEqual(r, "the turns", strings.Join(turns, " "), wantTurns)
	wantEqual(r, "sounds", sounds, wantSounds)
}

// openQuietPull opens a pull request, and waits until pager knows of it.
func (r *rig) openQuietPull(spec fakehub.PullSpec) (*fakehub.Pull, item.ID) {
	spec.Title = "Teamwork"
	p := r.repo.OpenPull(spec)
	r.advance(5 * time.Minute)
	return p, item.ThreadID(item.KindPull, r.repo.ID(), p.Number())
}

func TestAnOutsiderWaitsForWordsAndNotForACommandOrABot(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		r.repo.SetRole("acme-ci-robot", fakehub.Member)
		issue := r.repo.OpenIssue("visitor", "It crashes", "")
		id := r.issueID(issue)
		r.advance(time.Hour)
		r.after(id, func() { issue.Comment("teammate", "/label bug") }, "anyone:outsider", 0)
		r.after(id, func() { issue.Comment("acme-ci-robot", "We will look into it.") }, "anyone:outsider", 0)
		r.after(id, func() { issue.Comment("teammate", "Fixed in 2.1.") }, "", 0)
		r.after(id, func() { issue.Comment("visitor", "Thank you! 🎉") }, "", 0)
		r.after(id, func() { issue.Comment("visitor", "Thanks, but it still crashes") }, "anyone:outsider", 1)
	})
}

func TestAnAssigneeHasTheTurnAndHearsFromColleagues(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		issue := r.repo.OpenIssue("sentry-io[bot]", "TypeError", "")
		id := r.issueID(issue)
		r.after(id, func() { issue.Assign("sentry-io[bot]", "teammate") }, "teammate:assignment", 1)
		r.after(id, func() { issue.Comment("teammate", "Looking") }, "", 0)
		r.after(id, func() { issue.Comment("maintainer", "This must ship today") }, "teammate:comment", 1)
		r.card("This must ship today")
		r.after(id, func() { issue.Comment("teammate", "@reviewer can you?") }, "reviewer:mention", 1)
		r.after(id, func() { issue.Close("maintainer") }, "", 0)
	})
}

func TestARequestForAReviewOutlastsACommentAndEndsWithATeammatesReview(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		r.repo.SetRole("colleague", fakehub.Member)
		r.github.AddTeamMember("acme/backend", "reviewer")
		r.github.AddTeamMember("acme/backend", "colleague") // who is not one of the people
		p, id := r.openQuietPull(fakehub.PullSpec{By: "Copilot", Draft: true})
		r.after(id, func() { p.RequestReview("Copilot", "teammate") }, "teammate:review", 1)
		r.after(id, func() { p.Comment("teammate", "Will review after lunch") }, "teammate:review", 0)
		r.after(id, func() { p.Review("teammate", fakehub.Commented, "Nearly") }, "", 0)
		r.after(id, func() { p.RequestReview("teammate", "acme/backend") }, "reviewer:review", 1)
		r.after(id, func() { p.Review("colleague", fakehub.Commented, "Fine") }, "", 0)
	})
}

func TestAnAuthorHearsOfCommentsAndOfAClosingWhichLapses(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		p, id := r.openQuietPull(fakehub.PullSpec{By: "teammate"})
		r.after(id, func() { p.Comment("codecov-commenter", "Coverage fell") }, "", 0)
		r.after(id, func() { p.Comment("reviewer", "+1") }, "", 0)
		r.after(id, func() { p.Comment("reviewer", "This breaks Windows") }, "teammate:comment", 1)
		r.card("This breaks Windows")
		r.after(id, func() { p.Push("teammate") }, "", 0)
		r.after(id, func() { p.Close("maintainer") }, "teammate:closed", 1)
		r.after(id, func() { r.advance(3 * day) }, "", 0)
		wantEqual(r, "open cards", r.openCardCount("Teamwork"), 0)
	})
}

func TestAClosingThatPagerDoesForSomeoneIsTheirDoing(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		// The teammate has no token, so GitHub sees the maintainer close each pull request.
		for author, want := range map[string]string{"teammate": "", "maintainer": "maintainer:closed"} {
			p, id := r.openQuietPull(fakehub.PullSpec{By: author})
			p.SetCheck("lint", "failure")
			r.advance(time.Hour)
			r.pressAs(teammate, r.card("pull request by "+author), "Close", "Confirm")
			r.advance(time.Hour)
			wantEqual(r, "who closed it on GitHub", p.State().ClosedBy, "maintainer")
			r.after(id, func() {}, want, 0)
		}
	})
}

func TestAReviewerHearsOfAFixOnceForEachRequestForChanges(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		p, id := r.openQuietPull(fakehub.PullSpec{By: "teammate"})
		push := func() { p.Push("teammate") }
		r.after(id, func() { p.Review("reviewer", fakehub.ChangesRequested, "Add a test") }, "teammate:comment", 1)
		r.after(id, push, "reviewer:fix", 1)
		r.after(id, push, "reviewer:fix", 0)
		r.after(id, func() { p.Comment("reviewer", "And the docs") }, "teammate:comment", 1)
		r.after(id, push, "", 0)
		r.after(id, func() { p.Review("reviewer", fakehub.ChangesRequested, "One more") }, "teammate:comment", 1)
		r.after(id, push, "reviewer:fix", 1)
	})
}

func TestAReplyInAReviewThreadIsTheReviewersTurnUntilItIsResolved(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		p, id := r.openQuietPull(fakehub.PullSpec{By: "teammate"})
		var first int64
		r.after(id, func() { first = p.ReviewComment("reviewer", "Why a map?", 0) }, "teammate:comment", 1)
		r.after(id, func() { p.ReviewComment("teammate", "For the lookups", first) }, "reviewer:reply", 1)
		r.card("For the lookups")
		r.after(id, func() { p.SetResolved("teammate", first, true) }, "", 0)
	})
}

func TestWithoutGraphQLAReviewThreadCountsAsUnresolved(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		r.refuseGraphQL()
		p, id := r.openQuietPull(fakehub.PullSpec{By: "teammate"})
		first := p.ReviewComment("reviewer", "Why a map?", 0)
		p.ReviewComment("teammate", "For the lookups", first)
		r.advance(time.Hour)
		r.after(id, func() { p.SetResolved("teammate", first, true) }, "reviewer:reply", 0)
		r.after(id, func() { p.SetCheck("lint", "failure") }, "reviewer:reply teammate:checks", 1)
	})
}

func TestFailingChecksPageTheAuthorOnceForEachCommitAndCanBeRerun(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		p, id := r.openQuietPull(fakehub.PullSpec{By: "teammate"})
		passing, failing := r.runOn(p, "Lint"), r.runOn(p, "Test")
		passing.Finish("success")
		r.after(id, func() { failing.Finish("failure") }, "teammate:checks", 1)
		r.after(id, func() { r.press(r.card("Teamwork"), "Rerun") }, "teammate:checks", 0)
		wantEqual(r, "attempts of the run that failed", failing.State().Attempt, 2)
		wantEqual(r, "attempts of the run that passed", passing.State().Attempt, 1)
		r.after(id, func() { failing.Finish("failure") }, "teammate:checks", 0)
		r.after(id, func() { p.Push("teammate") }, "", 0)
		r.after(id, func() { p.SetStatus("outside CI", "failure") }, "teammate:checks", 1)
		r.after(id, func() { p.SetStatus("outside CI", "success") }, "", 0)
		r.after(id, func() { p.SetStatus("outside CI", "failure") }, "teammate:checks", 0)
	})
}

func TestAnApprovedPullRequestIsItsAuthorsTurnUntilItIsMerged(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		p, id := r.openQuietPull(fakehub.PullSpec{By: "teammate"})
		p.SetCheck("lint", "success")
		r.after(id, func() { p.Review("reviewer", fakehub.Approved, "") }, "teammate:comment teammate:ready", 1)
		r.after(id, func() { p.Comment("teammate", "Thanks, merging tomorrow") }, "teammate:ready", 0)
		r.after(id, func() { p.Merge("maintainer") }, "", 0)

		lines, err := r.Pager.Records.DigestLines("teammate", time.Time{})
		r.must(err)
		if len(lines) != 1 || lines[0].Item != id || lines[0].Verb != item.Merged || lines[0].By != "maintainer" {
			r.t.Errorf("the author's news is %+v, want the merge", lines)
		}
	})
}

func TestTheAuthorHearsThatTheMergeQueueHasDroppedTheirPullRequest(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		r.repo.Configure(func(s *fakehub.Settings) { s.MergeQueue = true })
		p, id := r.openQuietPull(fakehub.PullSpec{By: "teammate"})
		r.after(id, func() { p.Enqueue("teammate") }, "", 0)
		r.after(id, p.Dequeue, "teammate:dequeued", 1)
		r.after(id, func() { p.Enqueue("teammate") }, "", 0)
	})
}

func TestAConflictIsFoundWithinFifteenMinutesThoughNothingTellsOfIt(t *testing.T) {
	t.Parallel()
	test := func(r *rig) {
		p, id := r.openQuietPull(fakehub.PullSpec{By: "maintainer"})
		r.advance(slowPoll)
		p.SetMergeableState("dirty")
		r.advance(slowPoll)
		wantEqual(r, "open cards", r.openCardCount("Teamwork"), 1)
		r.after(id, func() {}, "maintainer:conflict", 0)
		r.after(id, func() { p.SetMergeableState("clean") }, "", 0)
	}
	t.Run("with webhooks", func(t *testing.T) { withPager(t, test, pollingOn) })
	t.Run("by polling", func(t *testing.T) { withPollingOnly(t, test) })
}

func TestTheTeamsPullRequestsThatWereAlreadyWaitingArriveAsOneSummary(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newPollingRig(t)
		for _, check := range []string{"failure", "failure", "success", "failure"} {
			r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Teamwork"}).SetCheck("lint", check)
		}
		r.advance(day)
		wantEqual(r, "sounds", r.soundsDuring(r.start), 1)
		r.wantNoCard("Teamwork")
		wantEqual(r, "items in the summary", r.foldedCount(), 3)
	})
}

// Before its first poll, pager is as it is after an upgrade: it has cards of the team's pull
// requests, and has never looked for their conflicts.
func TestPullRequestsThatHaveHadCardsDoNotSoundOneByOneForWhatWasAlreadyWaiting(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.SetRole("teammate", fakehub.Member)
		var pulls []*fakehub.Pull
		for range 4 {
			p, _ := r.openQuietPull(fakehub.PullSpec{By: "maintainer"})
			p.Comment("teammate", "Why?")
			pulls = append(pulls, p)
		}
		r.advance(time.Hour)
		for _, p := range pulls[1:] {
			p.Comment("maintainer", "Because")
		}
		r.advance(day)
		r.stop()
		for _, p := range pulls {
			p.SetMergeableState("dirty")
		}
		r.Environ = append(r.Environ, pollingOn)
		wantEqual(r, "sounds", r.soundsDuring(r.start), 1)
		wantEqual(r, "items in the summary", r.foldedCount(), 3)
		wantEqual(r, "open cards that tell of a conflict", r.openCardCount("It has a conflict"), 4)
	}, pollingOff)
}

func TestACommentSoundsForAnAssigneeWhoAlreadyHasAFixToLookAt(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		p, id := r.openQuietPull(fakehub.PullSpec{By: "teammate"})
		p.Assign("reviewer", "reviewer")
		r.advance(time.Minute)
		r.after(id, func() { p.Review("reviewer", fakehub.ChangesRequested, "Add a test") }, "teammate:comment", 1)
		r.after(id, func() { p.Push("teammate") }, "reviewer:fix", 1)
		r.after(id, func() { p.Comment("teammate", "Is that the right test?") }, "reviewer:comment", 1)
	})
}

func TestATransferredIssueSoundsOnlyIfItStillWaitsForAnAnswer(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		from := r.github.AddRepo("other/site", fakehub.Settings{})
		answered, waiting := from.OpenIssue("visitor", "Answered", ""), from.OpenIssue("visitor", "Waiting", "")
		answered.Comment("maintainer", "That is as designed.")
		waiting.Comment("visitor", "It also fails on Linux")
		r.advance(time.Hour)
		wantEqual(r, "sounds for the answered issue", r.soundsDuring(func() { answered.Transfer("maintainer", r.repo) }), 0)
		r.wantNoCard("Answered")
		wantEqual(r, "sounds for the other", r.soundsDuring(func() { waiting.Transfer("maintainer", r.repo) }), 1)
		r.card("Waiting", "It also fails on Linux")
	})
}

func TestACardsQuoteFollowsTheLineThatNamesItsWriter(t *testing.T) {
	t.Parallel()
	withPeopleEachWay(t, func(r *rig) {
		p, _ := r.openQuietPull(fakehub.PullSpec{By: "teammate"})
		p.Comment("maintainer", "This breaks Windows")
		p.RequestReview("teammate", "reviewer")
		r.advance(5 * time.Minute)
		r.card("teammate asked for a review", "maintainer commented\nThis breaks Windows")
	})
}

func TestAMergeThatPagerDoesForSomeoneIsTheirDoing(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		// The teammate has no token, so GitHub sees the maintainer merge each pull request.
		// A merge is news for the author only if somebody else did it.
		for author, wantLines := range map[string]int{"teammate": 0, "maintainer": 1} {
			p, id := r.openQuietPull(fakehub.PullSpec{By: author})
			p.Comment("reviewer", "Ready, "+author)
			r.advance(time.Hour)
			r.pressAs(teammate, r.card("Ready, "+author), "Merge", "Confirm")
			r.advance(time.Hour)
			wantEqual(r, "who merged it on GitHub", p.State().ClosedBy, "maintainer")
			wantEqual(r, "who merged it for pager", r.record(id).Thread.LastClosing().By.Login, "teammate")
			lines, err := r.Pager.Records.DigestLines(author, time.Time{})
			r.must(err)
			lines = slices.DeleteFunc(lines, func(line item.DigestLine) bool { return line.Item != id })
			wantEqual(r, "lines for the digest of "+author, len(lines), wantLines)
		}
	}, pollingOff, "PAGER_GITHUB_SHARED_MERGE=true")
}
