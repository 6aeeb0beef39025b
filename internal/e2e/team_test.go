package e2e

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// The team: "maintainer" owns the shared token, "reviewer" has their own, and
// "teammate" has none.
const people = `
[[people]]
telegram = 1001
github = "maintainer"

[[people]]
telegram = 1002
github = "Reviewer"
token = "reviewer-token"
teams = ["acme/backend"]

[[people]]
telegram = 1003
github = "teammate"
`

var (
	reviewer = fakegram.User{ID: 1002, Name: "Reviewer"}
	teammate = fakegram.User{ID: 1003, Name: "Teammate"}
)

func playTeam(t *testing.T, test func(*rig), settings ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, append(settings, people)...)
		r.github.AddToken(fakehub.Token{Value: "reviewer-token", Login: "reviewer"})
		r.repo.SetRole("reviewer", fakehub.Member)
		r.repo.SetRole("teammate", fakehub.Member)
		r.up()
		r.hook = r.repo.AddHook(stageHook())
		r.settle()
		test(r)
	})
}

// mentioned returns the Telegram ids of those whom a message notifies.
func mentioned(m fakegram.Message) string {
	var ids []int64
	for _, e := range m.Find("text_mention") {
		ids = append(ids, e.User)
	}
	return fmt.Sprint(ids)
}

func TestARequestStaysOpenUntilThatPersonAnswersOrItIsWithdrawn(t *testing.T) {
	t.Parallel()
	request := func(who string) func(*fakehub.Pull) {
		return func(p *fakehub.Pull) { p.RequestReview("teammate", who) }
	}
	comment := func(p *fakehub.Pull) { p.Comment("reviewer", "On it") }
	for name, c := range map[string]struct{ ask, end func(*fakehub.Pull) }{
		"a review":           {request("reviewer"), func(p *fakehub.Pull) { p.Review("reviewer", fakehub.ChangesRequested, "No") }},
		"a withdrawn review": {request("reviewer"), func(p *fakehub.Pull) { p.RemoveReviewRequest("teammate", "reviewer") }},
		"their team's":       {request("acme/backend"), comment},
		"a mention":          {func(p *fakehub.Pull) { p.Comment("teammate", "cc @REVIEWER, not `@maintainer`") }, comment},
		"an edited mention": {
			func(p *fakehub.Pull) { p.EditComment("teammate", p.Comment("teammate", "cc"), "cc @reviewer") }, comment,
		},
		"an assignment": {
			func(p *fakehub.Pull) { p.Assign("teammate", "reviewer") }, func(p *fakehub.Pull) { p.Unassign("teammate", "reviewer") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			playTeam(t, func(r *rig) {
				p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
				p.RequestReview("teammate", "acme/frontend")
				r.noCard()
				c.ask(p)
				card := r.card("Teamwork")
				equal(r, "who is mentioned", mentioned(card), "[1002]")
				p.Comment("maintainer", "Looks fine to me")
				r.offers(card, "Approve", "Merge", "Reply", "Close", "Later", "Ignore", "Done", "Open")
				c.end(p)
				equal(r, "who is mentioned in the end", strings.Contains(mentioned(r.card("Teamwork")), "1002"), false)
			})
		})
	}
}

func TestAReviewPagesThePullRequestsAuthor(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		p.Review("reviewer", fakehub.ChangesRequested, "Please add a test")
		card := r.card("asked for changes", "Please add a test")
		equal(r, "who is mentioned", mentioned(card), "[1003]")
		r.pass(time.Minute)
		p.Push("teammate")
		r.offers(card, "Open")
	})
}

func TestARequestSoonAfterASoundIsStillHeard(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Who knows?", "")
		r.card()
		issue.Comment("maintainer", "@reviewer does")
		equal(r, "sounds", r.sounds(), 1)
		r.pass(10 * time.Minute)
		shown := r.telegram.Shown(stageChat)
		equal(r, "who the notice mentions", mentioned(shown[len(shown)-1]), "[1002]")
		r.pass(time.Hour)
		equal(r, "sounds", r.sounds(), 2)
	})
}

func TestATeamsRequestReachesEveryoneWhileNobodyListsTeams(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.SetRole("teammate", fakehub.Member)
		r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"}).RequestReview("teammate", "acme/any")
		equal(r, "who is mentioned", mentioned(r.card()), "[1001]")
	})
}

func TestWhatSpeaksForAPersonNeedsTheirOwnToken(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.repo.StartRun(fakehub.RunSpec{}).AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
		pull, deployment := r.card("A change"), r.card("production")
		for button, card := range map[string]fakegram.Message{"Approve": pull, "Merge": pull, "Deploy": deployment, "Reject": deployment} {
			r.says(r.pressAs(teammate, card, button).Text, "your own GitHub token")
			r.pressAs(reviewer, card, button)
			r.says(r.pressAs(teammate, card, "Confirm").Text, "your own GitHub token")
			r.pressAs(teammate, card, "Cancel")
		}
		equal(r, "writes to GitHub", r.writes(), 0)

		r.pressAs(reviewer, deployment, "Deploy", "Confirm")
		r.says(r.now(deployment).Text, "not among its reviewers")
		r.pressAs(reviewer, pull, "Approve", "Confirm", "Merge", "Confirm")
		r.settle()
		equal(r, "who approved and merged", p.State().Reviews[0].Author+" "+p.State().ClosedBy, "reviewer reviewer")
	})
}

func TestSharedMergeLetsEveryoneMerge(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.pressAs(teammate, r.card(), "Merge", "Confirm")
		r.settle()
		equal(r, "merged by", p.State().ClosedBy, "maintainer")
	}, "PAGER_GITHUB_SHARED_MERGE=true")
}

func TestACommentWithTheSharedTokenSaysWhoWroteItAndAnswersForThemAlone(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "For two", "@teammate @maintainer")
		card := r.card()
		r.pass(time.Minute)
		r.telegram.Reply(teammate, card, "I will look.")
		r.says(r.pressAs(reviewer, card, "Post").Text, "Only its author")
		r.pressAs(teammate, card, "Post")
		equal(r, "who is still asked", mentioned(r.now(card)), "[1001]")
		comment := issue.State().Comments[0]
		equal(r, "whose token posted it", comment.Author, "maintainer")
		r.says(comment.Body, "I will look.", "written by `teammate`")
	})
}

func TestOnePersonsCommentDoesNotReplaceAnothers(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Question", "")
		card := r.card()
		r.telegram.Reply(reviewer, card, "A long and careful answer")
		r.settle()
		r.telegram.Reply(teammate, card, "lol")
		r.says(r.now(card).Text, "A long and careful answer")
	})
}

func TestARequestIsHeardThoughItsCardWasDeleted(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Who knows?", "")
		card := r.card()
		issue.Comment("maintainer", "@reviewer does")
		r.settle()
		r.telegram.DeleteMessage(stageChat, card.ID)
		issue.Label("maintainer", "bug")
		r.pass(time.Hour)
		equal(r, "sounds", r.sounds(), 2)
	})
}

func TestOneDeedThatTakesTwoWebhooksSoundsOnce(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Hold)
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}).RequestReview("visitor", "maintainer")
		equal(r, "sounds", r.soundsDuring(func() {
			for _, w := range r.hook.TakeHeld() {
				r.hook.Send(w)
				r.settle()
			}
		}), 1)
	})
}

func TestDismissingAReviewDoesNotRepeatItsMentions(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.settle()
		id := p.Review("reviewer", fakehub.Approved, "Fine by me, @maintainer")
		r.pass(time.Hour)
		r.press(r.card(), "Done")
		p.DismissReview("maintainer", id)
		r.pass(time.Minute)
		equal(r, "open cards", r.openItems("A change"), 0)
	})
}

func TestACommentPostedWithAMachineUsersTokenPagesNobody(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, people, "PAGER_GITHUB_TOKEN=machine-token")
		r.github.AddToken(fakehub.Token{Value: "machine-token", Login: "acme-machine"})
		r.github.AddToken(fakehub.Token{Value: "reviewer-token", Login: "reviewer"})
		r.up()
		r.hook = r.repo.AddHook(stageHook())
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.pass(time.Hour)
		equal(r, "sounds", r.soundsDuring(func() {
			issue.Comment("acme-machine", "Thanks\n\n<!-- pager abc123 for teammate -->")
		}), 0)
		equal(r, "open cards", r.openItems("A bug"), 0)
	})
}

func TestAnInlineCommentAndTheReviewAroundItSoundOnce(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Mine"})
		r.pass(time.Hour)
		equal(r, "sounds", r.soundsDuring(func() {
			p.ReviewComment("visitor", "Why?", 0)
			r.settle()
			p.Review("visitor", fakehub.Commented, "")
		}), 1)
	})
}

func TestAnAuthorIsNotAskedToReviewTheirOwnPullRequest(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.SetRole("teammate", fakehub.Member)
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		p.RequestReview("assigner[bot]", "acme/backend")
		equal(r, "who is mentioned", mentioned(r.card()), "[1001]")
		p.Push("teammate")
		equal(r, "open cards after the author's push", r.openItems("Teamwork"), 1)
	}, "[[people]]\ntelegram = 1001\ngithub = 'maintainer'\n[[people]]\ntelegram = 1003\ngithub = 'teammate'")
}

func TestAnInlineReplyWithTheSharedTokenIsOnlyItsAuthors(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		p.RequestReview("teammate", "maintainer")
		p.ReviewComment("visitor", "Why this?", 0)
		r.pass(time.Hour)
		card := r.card("Why this?")
		r.telegram.Reply(teammate, card, "Because.")
		r.pressAs(teammate, card, "Post")
		r.pass(2 * time.Hour)
		equal(r, "inline comments", len(p.State().ReviewComments), 2)
		equal(r, "who is still asked", mentioned(r.card("Teamwork")), "[1001]")
	})
}

func TestAColleaguesInlineCommentIsQuotedAndAnsweredInItsThread(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "reviewer", Title: "Teamwork", Body: "My own description"})
		p.ReviewComment("maintainer", "This leaks a file", 0)
		card := r.card()
		r.says(card.Text, "This leaks a file")
		equal(r, "who is mentioned", mentioned(card), "[1002]")
		r.telegram.Reply(reviewer, card, "Fixed.")
		r.pressAs(reviewer, card, "Post")
		r.pass(2 * time.Hour)
		equal(r, "inline comments", len(p.State().ReviewComments), 2)
		equal(r, "sounds", r.sounds(), 1)
	})
}

func TestADismissedApprovalLeavesItsAuthorsCard(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		review := p.Review("reviewer", fakehub.Approved, "")
		card := r.card("reviewer approved")
		p.DismissReview("maintainer", review)
		equal(r, "the card calls it approved", strings.Contains(r.now(card).Text, "approved"), false)
	})
}

func TestARequestThatIsRenewedWithinOneSecondIsBackAfterAPoll(t *testing.T) {
	t.Parallel()
	playTeam(t, func(r *rig) {
		r.github.SetQuirks(fakehub.Quirks{TimesTie: true})
		p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
		p.RequestReview("teammate", "reviewer")
		r.pass(time.Hour)
		p.RemoveReviewRequest("teammate", "reviewer")
		p.RequestReview("teammate", "reviewer")
		r.pass(3 * time.Hour)
		equal(r, "open cards after a poll", r.openItems("Teamwork"), 1)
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
			playTeam(t, func(r *rig) {
				r.repo.OpenIssue("teammate", "A chore", body)
				equal(r, "cards", r.openItems("A chore"), want)
			})
		})
	}
}
