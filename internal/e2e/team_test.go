package e2e

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestARequestStaysOpenUntilThatPersonAnswersOrItIsWithdrawn(t *testing.T) {
	t.Parallel()
	request := func(who string) func(*fakehub.Pull) {
		return func(p *fakehub.Pull) { p.RequestReview("teammate", who) }
	}
	comment := func(p *fakehub.Pull) { p.Comment("reviewer", "On it") }
	for name, c := range map[string]struct{ ask, end func(*fakehub.Pull) }{
		"a review":           {request("reviewer"), func(p *fakehub.Pull) { p.Review("reviewer", fakehub.ChangesRequested, "No") }},
		"a withdrawn review": {request("reviewer"), func(p *fakehub.Pull) { p.RemoveReviewRequest("teammate", "reviewer") }},
		"their team's":       {request("acme/backend"), func(p *fakehub.Pull) { p.Review("reviewer", fakehub.Commented, "Hm") }},
		"a mention":          {func(p *fakehub.Pull) { p.Comment("teammate", "cc @REVIEWER, not `@maintainer`") }, comment},
		"an edited mention": {
			func(p *fakehub.Pull) { p.EditComment("teammate", p.Comment("teammate", "cc"), "cc @reviewer") }, comment,
		},
		"an assignment": {
			func(p *fakehub.Pull) { p.Assign("teammate", "reviewer") }, func(p *fakehub.Pull) {
				p.Unassign("teammate",
					"reviewer")
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, func(r *rig) {
				p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
				r.wantNoCard()
				c.ask(p)
				card := r.card("Teamwork")
				wantEqual(r, "who is mentioned", mentioned(card), "[1002]")
				p.Comment("maintainer", "Looks fine to me")
				r.wantButtons(card, "Approve", "Merge", "Reply", "Later", "Done", "More", "Open")
				c.end(p)
				wantEqual(r, "who is mentioned in the end", strings.Contains(mentioned(r.card("Teamwork")), "1002"), false)
			})
		})
	}
}

func TestAReviewPagesThePullRequestsAuthor(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		p.Review("reviewer", fakehub.ChangesRequested, "Please add a test")
		card := r.card("asked for changes", "Please add a test")
		wantEqual(r, "who is mentioned", mentioned(card), "[1003]")
		r.advance(time.Minute)
		p.Push("teammate")
		wantEqual(r, "who is mentioned after the fix", mentioned(r.card("Teamwork")), "[1002]")
	})
}

func TestARequestSoonAfterASoundIsStillHeard(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Who knows?", "")
		r.card()
		issue.Comment("maintainer", "@reviewer does")
		wantEqual(r, "sounds", r.soundCount(), 1)
		r.advance(10 * time.Minute)
		shown := r.telegram.Shown(mainChat)
		wantEqual(r, "who the notice mentions", mentioned(shown[len(shown)-1]), "[1002]")
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundCount(), 2)
	})
}

func TestARequestToATeamOfUnknownMembersIsAnyonesTurn(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.SetRole("teammate", fakehub.Member)
		r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"}).RequestReview("teammate", "acme/any")
		r.wantText(r.card().Text, "Your turn", "teammate asked for a review")
	})
}

func TestWhatSpeaksForAPersonNeedsTheirOwnToken(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.repo.StartRun(fakehub.RunSpec{}).AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
		pull, deployment := r.card("A change"), r.card("production")
		for button, card := range map[string]fakegram.Message{"Approve": pull, "Merge": pull, "Deploy": deployment, "Reject": deployment} {
			r.wantText(r.pressAs(teammate, card, button).Text, "your own GitHub token")
			r.pressAs(reviewer, card, button)
			r.wantText(r.pressAs(teammate, card, "Confirm").Text, "your own GitHub token")
			r.pressAs(teammate, card, "Cancel")
		}
		wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)

		r.pressAs(reviewer, deployment, "Deploy", "Confirm")
		r.wantText(r.refresh(deployment).Text, "not among its reviewers")
		r.pressAs(reviewer, pull, "Approve", "Confirm", "Merge", "Confirm")
		r.waitIdle()
		wantEqual(r, "who approved and merged", p.State().Reviews[0].Author+" "+p.State().ClosedBy, "reviewer reviewer")
	})
}

func TestSharedMergeLetsEveryoneMerge(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.pressAs(teammate, r.card(), "Merge", "Confirm")
		r.waitIdle()
		wantEqual(r, "merged by", p.State().ClosedBy, "maintainer")
	}, "PAGER_GITHUB_SHARED_MERGE=true")
}

func TestACommentWithTheSharedTokenSaysWhoWroteItAndAnswersForThemAlone(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "For two", "@teammate @maintainer")
		card := r.card()
		r.advance(time.Minute)
		r.telegram.Reply(teammate, card, "I will look.")
		r.wantText(r.pressAs(reviewer, card, "Post").Text, "Only its author")
		r.pressAs(teammate, card, "Post")
		wantEqual(r, "who is still asked", mentioned(r.refresh(card)), "[1001]")
		comment := issue.State().Comments[0]
		wantEqual(r, "whose token posted it", comment.Author, "maintainer")
		r.wantText(comment.Body, "I will look.", "written by `teammate`")
	})
}

func TestOnePersonsCommentDoesNotReplaceAnothers(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Question", "")
		card := r.card()
		r.telegram.Reply(reviewer, card, "A long and careful answer")
		r.waitIdle()
		r.telegram.Reply(teammate, card, "lol")
		r.wantText(r.refresh(card).Text, "A long and careful answer")
	})
}

func TestARequestIsHeardThoughItsCardWasDeleted(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Who knows?", "")
		card := r.card()
		issue.Comment("maintainer", "@reviewer does")
		r.waitIdle()
		r.telegram.DeleteMessage(mainChat, card.ID)
		issue.Label("maintainer", "bug")
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundCount(), 2)
	})
}

func TestOneEventThatTakesTwoWebhooksSoundsOnce(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Hold)
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}).RequestReview("visitor", "maintainer")
		wantEqual(r, "sounds", r.soundsDuring(func() {
			for _, w := range r.hook.TakeHeld() {
				r.hook.Send(w)
				r.waitIdle()
			}
		}), 1)
	})
}

func TestDismissingAReviewDoesNotRepeatItsMentions(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.waitIdle()
		id := p.Review("reviewer", fakehub.Approved, "Fine by me, @maintainer")
		r.advance(time.Hour)
		r.press(r.card(), "Done")
		p.DismissReview("maintainer", id)
		r.advance(time.Minute)
		wantEqual(r, "open cards", r.openCardCount("A change"), 0)
	})
}

func TestACommentPostedWithAMachineUsersTokenPagesNobody(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, people, "PAGER_GITHUB_TOKEN=machine-token")
		r.github.AddToken(fakehub.Token{Value: "machine-token", Login: "acme-machine"})
		r.github.AddToken(fakehub.Token{Value: "reviewer-token", Login: "reviewer"})
		r.start()
		r.hook = r.repo.AddHook(hookConfig())
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundsDuring(func() {
			issue.Comment("acme-machine", "Thanks\n\n<!-- pager abc123 for teammate -->")
		}), 0)
		wantEqual(r, "open cards", r.openCardCount("A bug"), 0)
	})
}

func TestAnInlineCommentAndTheReviewAroundItSoundOnce(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Mine"})
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundsDuring(func() {
			p.ReviewComment("visitor", "Why?", 0)
			r.waitIdle()
			p.Review("visitor", fakehub.Commented, "")
		}), 1)
	})
}

func TestAnAuthorIsNotAskedToReviewTheirOwnPullRequest(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.SetRole("teammate", fakehub.Member)
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		p.RequestReview("assigner[bot]", "acme/backend")
		wantEqual(r, "who is mentioned", mentioned(r.card()), "[1001]")
		p.Push("teammate")
		wantEqual(r, "open cards after the author's push", r.openCardCount("Teamwork"), 1)
	}, "[[people]]\ntelegram = 1001\ngithub = 'maintainer'\nteams = ['acme/backend']\n"+
		"[[people]]\ntelegram = 1003\ngithub = 'teammate'\nteams = ['acme/backend']")
}

func TestAnInlineReplyWithTheSharedTokenIsOnlyItsAuthors(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		p.RequestReview("teammate", "maintainer")
		p.ReviewComment("visitor", "Why this?", 0)
		r.advance(time.Hour)
		card := r.card("Why this?")
		r.telegram.Reply(teammate, card, "Because.")
		r.pressAs(teammate, card, "Post")
		r.advance(2 * time.Hour)
		wantEqual(r, "inline comments", len(p.State().ReviewComments), 2)
		wantEqual(r, "who is still asked", mentioned(r.card("Teamwork")), "[1001]")
	})
}

func TestAColleaguesInlineCommentIsQuotedAndAnsweredInItsThread(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "reviewer", Title: "Teamwork", Body: "My own description"})
		p.ReviewComment("maintainer", "This leaks a file", 0)
		card := r.card()
		r.wantText(card.Text, "This leaks a file")
		wantEqual(r, "who is mentioned", mentioned(card), "[1002]")
		r.telegram.Reply(reviewer, card, "Fixed.")
		r.pressAs(reviewer, card, "Post")
		r.advance(2 * time.Hour)
		wantEqual(r, "inline comments", len(p.State().ReviewComments), 2)
		wantEqual(r, "who is mentioned after the reply", mentioned(r.card("Teamwork")), "[1001]")
		wantEqual(r, "sounds", r.soundCount(), 2)
	})
}

func TestADismissedApprovalLeavesItsAuthorsCard(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		review := p.Review("reviewer", fakehub.Approved, "")
		card := r.card("reviewer approved")
		p.DismissReview("maintainer", review)
		wantEqual(r, "the card calls it approved", strings.Contains(r.refresh(card).Text, "approved"), false)
	})
}

func TestARequestThatIsRenewedWithinOneSecondIsBackAfterAPoll(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.github.SetQuirks(fakehub.Quirks{TimesTie: true})
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		p.RequestReview("teammate", "reviewer")
		r.advance(time.Hour)
		p.RemoveReviewRequest("teammate", "reviewer")
		p.RequestReview("teammate", "reviewer")
		r.advance(3 * time.Hour)
		wantEqual(r, "open cards after a poll", r.openCardCount("Teamwork"), 1)
	})
}

func TestCodeNeitherHidesNorMakesAMention(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]int{
		"The parser trips on `<!--`. @reviewer, any idea?":         1,
		"```html\n<!-- unclosed\n```\n@reviewer, any idea?":        1,
		"Wrap logs in ``` please.\n\n@reviewer, any idea?":         1,
		"_@reviewer_, any idea?":                                   1,
		"~~~\n@reviewer\n~~~":                                      0,
		"Try ``@reviewer`` there":                                  0,
		"<pre>\n@reviewer\n</pre>":                                 0,
		"- one\n    - @reviewer":                                   1,
		"<details>\n<summary>Log</summary>\n@reviewer\n</details>": 1,
	} {
		t.Run(body, func(t *testing.T) {
			withTeam(t, func(r *rig) {
				r.repo.OpenIssue("teammate", "A chore", body)
				wantEqual(r, "cards", r.openCardCount("A chore"), want)
			})
		})
	}
}
