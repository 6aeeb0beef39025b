package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// auditTrail returns each press in the audit log as "button choice: result", the newest first.
func (r *rig) auditTrail() string {
	r.waitIdle()
	entries, err := r.Pager.Records.AuditLog(100)
	r.must(err)
	var lines []string
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("%s %s: %s", e.Button, e.Choice, e.Result))
	}
	return strings.Join(lines, "\n")
}

func TestMoreAndWhatIsUnderItLookRight(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.repo.AddLabels("bug", "documentation", "good first issue", "question", "wontfix")
		r.repo.OpenIssue("visitor", "Checkout fails", "It throws.", "question")
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Handle an empty cart"}).SetCheck("test", "")
		var got strings.Builder
		show := func(title string, buttons ...string) {
			card := r.card(title)
			r.pressAs(reviewer, card, buttons...)
			fmt.Fprintf(&got, "=== %s\n\n%s", strings.Join(buttons, ", "), formatMessage(r.refresh(card)))
		}
		show("Checkout", "More")
		show("Checkout", "Close")
		show("Checkout", "Cancel", "Label")
		show("Checkout", "bug")
		show("Checkout", "Assign")
		show("Checkout", "Cancel", "Spam")
		show("Checkout", "Spam: all 2")
		show("Handle", "More")
		show("Handle", "Less", "Merge")
		show("Handle", "Squash", "Merge when green")
		show("Handle", "Confirm")
		wantGolden(r, "more", hashes.ReplaceAllString(got.String(), "abc1234"))
	})
}

func TestCloseGivesGitHubTheReasonThatWasChosen(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for button, reason := range map[string]string{"Completed": "completed", "Not planned": "not_planned"} {
			issue := r.repo.OpenIssue("visitor", "To be "+reason, "")
			card := r.card("To be " + reason)
			r.press(card, "Close", button)
			r.wantText(r.refresh(card).Text, "pressed Close · "+button)
			wantEqual(r, "the reason", issue.State().Reason, reason)
			r.wantText(r.auditTrail(), "close "+reason+": done")
		}
	})
}

func TestLabelOffersTheMostUsedFirstAndChangesOnlyOne(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.AddLabels("a11y")
		r.repo.OpenIssue("maintainer", "Old", "", "ui")
		issue := r.repo.OpenIssue("visitor", "A bug", "", "ui", ".", "c#/net")
		card := r.card("A bug")
		r.press(card, "Label")
		r.wantButtons(card, "ui", ".", "c#/net", "a11y", "Cancel", "Open")
		r.hook.SetMode(fakehub.Hold)
		r.press(card, ".", "Label", "c#/net", "Label", "a11y")
		r.wantText(r.refresh(card).Text, "ui, a11y")
		wantEqual(r, "the labels", fmt.Sprint(issue.State().Labels), "[ui a11y]")

		// Somebody else removes it first, and pager has not heard of that.
		r.press(card, "Label")
		issue.Unlabel("maintainer", "ui")
		r.press(card, "ui")
		wantEqual(r, "the audit log", r.auditTrail(), "label -ui: done\nlabel +a11y: done\nlabel -c#/net: done\nlabel -.: done")
		wantEqual(r, "the labels", fmt.Sprint(issue.State().Labels), "[a11y]")
	})
}

func TestLabelSaysWhyItHasNothingToOffer(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		r.press(card, "Label")
		r.wantText(r.refresh(card).Text, "acme/shop has no labels")
		r.github.Inject(fakehub.Fault{Path: "*/labels", Reply: fakehub.BadGateway})
		r.press(card, "Cancel", "Label")
		r.wantText(r.refresh(card).Text, "Could not read the labels", "502")
		r.wantButtons(card, "Cancel", "Open")
	})
}

func TestAnAssignmentThatGitHubIgnoresIsNotDone(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.repo.SetRole("teammate", fakehub.Contributor)
		r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		r.press(card, "Assign", "teammate")
		r.wantText(r.refresh(card).Text, "⚠️ Could not assign it", "GitHub ignored it")
		wantEqual(r, "the audit log", r.auditTrail(), "assign teammate: not_done")
	})
}

func TestAssigningOneselfWithTheSharedTokenPagesNobody(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundsDuring(func() { r.pressAs(teammate, card, "Assign", "teammate") }), 0)
		wantEqual(r, "the assignees", fmt.Sprint(issue.State().Assignees), "[teammate]")
	})
}

func TestRequestChangesReviewsTheCommitThatItsPreviewNamed(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		card := r.card()
		r.wantText(r.pressAs(teammate, card, "Request changes").Text, "your own GitHub token")
		r.pressAs(reviewer, card, "Request changes")
		r.telegram.Say(reviewer, mainChat, card.Topic, "Add a tset")
		r.telegram.Reply(reviewer, card, "Add a test")
		preview := r.card("Request changes on acme/shop#1 at "+p.State().Head[:7], "Add a test")
		p.Push("visitor")
		r.waitIdle()
		r.wantText(r.pressStale(preview, "Post").Text, "changed")

		r.pressAs(reviewer, r.card("at "+p.State().Head[:7], "Add a test"), "Post")
		wantEqual(r, "the audit log", r.auditTrail(), "changes : done")
		review := p.State().Reviews[0]
		wantEqual(r, "the review", fmt.Sprint(review.Author, " ", review.State), "reviewer CHANGES_REQUESTED")
		wantEqual(r, "its commit", review.Commit, p.State().Head)
		r.wantText(review.Body, "Add a test")
		wantEqual(r, "comments", len(p.State().Comments), 0)
	})
}

func isClosedAsSpam(issue *fakehub.Issue) bool {
	state := issue.State()
	return state.Closed && state.Reason != "completed" && state.LockReason == "spam"
}

func TestSpamClosesAndLocksExactlyTheThreadsThatItsConfirmNamed(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		site, secret := r.addHookedRepo("site"), r.addHookedRepo("secret")
		secret.SetPrivate("maintainer", true)
		named := []*fakehub.Issue{
			r.repo.OpenIssue("spammer", "Cheap pills", ""),
			r.repo.OpenPull(fakehub.PullSpec{By: "Spammer", Title: "Add my link"}).Issue,
			site.OpenIssue("spammer", "Cheap watches", ""),
		}
		others := []*fakehub.Issue{
			r.repo.OpenIssue("spammer2", "A real report", ""),
			r.repo.OpenIssue("spammer", "Answered", ""),
			secret.OpenIssue("spammer", "Not for this card", ""),
		}
		others[1].Comment("maintainer", "Thanks")
		r.advance(time.Minute)
		card := r.card("Cheap pills")
		r.press(card, "Spam", "Spam: all 3")
		r.wantText(r.refresh(card).Text, "these 3 threads by spammer", "acme/shop#1, acme/shop#2, maintainer/site#1")
		others = append(others, r.repo.OpenIssue("spammer", "After the question", ""))
		r.press(card, "Confirm")
		r.advance(time.Minute)

		for _, issue := range named {
			wantEqual(r, issue.State().Title+" is closed as spam", isClosedAsSpam(issue), true)
		}
		for _, issue := range others {
			wantEqual(r, issue.State().Title+" is touched", issue.State().Closed || issue.State().Locked, false)
		}
		r.wantText(r.refresh(card).Text, "pressed Spam: 3 of 3 closed")
		wantEqual(r, "the audit log", r.auditTrail(), "spam all: done")

		r.repo.OpenIssue("spammer", "One more", "")
		r.press(r.card("After the question"), "Spam", "Confirm")
		wantEqual(r, "open cards after Spam for one", r.openCardCount("One more"), 1)
	})
}

func TestSpamsPromptDropsAThreadWhoseRepositoryTurnsPrivate(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		site := r.addHookedRepo("site")
		r.repo.OpenIssue("spammer", "Cheap pills", "")
		site.OpenIssue("spammer", "Cheap watches", "")
		card := r.card("Cheap pills")
		r.press(card, "Spam", "Spam: all 2")
		r.wantText(r.refresh(card).Text, "maintainer/site#1")
		site.SetPrivate("maintainer", true)
		r.wantNoText(r.refresh(card).Text, "maintainer/site")
	})
}

func TestSpamGoesOnAfterARefusalAndSaysHowFarItCame(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		var issues [4]*fakehub.Issue
		for i := range issues {
			issues[i] = r.repo.OpenIssue("spammer", fmt.Sprint("Cheap pills ", i), "")
		}
		r.advance(time.Minute)
		card := r.card("Cheap pills 0")
		r.press(card, "Spam", "Spam: all 4")
		r.github.Inject(fakehub.Fault{Path: "*/2/lock", Reply: fakehub.Status(http.StatusForbidden, `{"message":"Not this one"}`)})
		issues[2].Delete("maintainer")
		r.press(card, "Confirm")
		r.advance(time.Minute)
		wantEqual(r, "the last is closed as spam", isClosedAsSpam(issues[3]), true)
		r.wantText(r.refresh(card).Text, "⚠️ Could not close it as spam", "Not this one", "3 of 4 closed")
		wantEqual(r, "the audit log", r.auditTrail(), "spam all: not_done")
	})
}

func TestSpamDoesNotCloseAgainWhatWasReopenedAfterALostAnswer(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Not spam after all", "")
		r.github.Inject(fakehub.Fault{Method: "PATCH", Times: 1, After: true, Reply: fakehub.Disconnect})
		r.press(r.card(), "Spam", "Confirm")
		issue.Reopen("maintainer")
		r.advance(time.Minute)
		wantEqual(r, "calls to close", len(r.github.Calls("PATCH", "")), 1)
		wantEqual(r, "closed", issue.State().Closed, false)
	})
}
