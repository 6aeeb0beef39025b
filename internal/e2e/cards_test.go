package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records"
)

func TestACardDoesNotWaitForItsDetails(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		fix := r.github.Inject(fakehub.Fault{Reply: fakehub.Hang})
		pull := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Faster cart"})
		r.advance(time.Second) // with the second of r.card, the wait to hear whether "visitor" is an outsider
		card := r.card("Faster cart", "+12 −3 in 1 file")
		pull.SetCheck("lint", "failure")
		fix()
		r.advance(time.Minute)
		r.wantText(r.refresh(card).Text, "Checks failing: lint")
		wantEqual(r, "sounds", r.soundCount(), 1)
	})
}

func TestNewsEditsTheCardAndSoundsAtMostOnceInTenMinutes(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Chatty", "")
		card := r.card("Chatty")
		for i := range 25 {
			r.advance(time.Minute)
			issue.Comment("visitor", fmt.Sprint("remark ", i))
		}
		wantEqual(r, "the card", r.card("Chatty", "remark 24").ID, card.ID)
		wantEqual(r, "sounds in 25 minutes", r.soundCount(), 3)
	})
}

func TestTenChangesWhileWaitingCostOneEdit(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Chatty", "")
		card := r.card("Chatty")
		r.telegram.Inject(fakegram.Fault{Method: "editMessageText", Times: 1, Effect: fakegram.Flood(30 * time.Second)})
		for i := range 10 {
			issue.Comment("visitor", fmt.Sprint("remark ", i))
			r.waitIdle()
		}
		wantEqual(r, "edits while Telegram said to wait", r.refresh(card).Edits, 0)
		r.advance(30 * time.Second)
		wantEqual(r, "edits", r.card("remark 9").Edits, 1)
		wantEqual(r, "calls to edit", len(r.telegram.Calls("editMessageText")), 2)
	})
}

func TestASettledItemComesBackAsANewCardInItsTopic(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Question", "")
		first := r.card("Question")
		issue.Comment("maintainer", "Does this help?")
		r.wantText(r.refresh(first).Text, "↪️", "maintainer commented")
		r.wantButtons(first, "Reply", "Close", "More", "Open")
		wantEqual(r, "the topic", r.topic(first).Name, "↪️ shop#1 Question")

		r.advance(records.SoundGap)
		issue.Comment("visitor", "No.")
		second := r.card("Question", "No.")
		wantEqual(r, "the old card is deleted", r.refresh(first).Deleted, true)
		wantEqual(r, "the new card's topic", second.Topic, first.Topic)
		wantEqual(r, "the topic", r.topic(second).Name, "shop#1 Question")
		wantEqual(r, "sounds", r.soundCount(), 2)
	})
}

func TestAnOldCardThatCannotBeDeletedLosesItsButtonsAndItsText(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Some day", "")
		old := r.card("Some day")
		r.press(old, "Later")
		r.restartAfter(3 * day)
		wantEqual(r, "the old card is deleted", r.refresh(old).Deleted, false)
		r.wantButtons(old)
		wantEqual(r, "its text", r.refresh(old).Text, "🗂 This message is out of date.")
		r.wantButtons(r.card("Some day"), "Reply", "Close", "Later", "Done", "More", "Open")
	}, "PAGER_LATER=3d")
}

func TestAnItemThatSettlesWhileItsCardIsOnTheWayEndsSettled(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: slow(2 * time.Second)})
		issue := r.repo.OpenIssue("visitor", "Brief", "")
		r.waitIdle()
		issue.Close("visitor")
		r.advance(2 * time.Second)
		r.wantButtons(r.card("Brief", "Closed by visitor"), "Open")
	})
}

func TestACommentThatIsEditedOrDeletedLeavesTheCard(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*fakehub.Issue, int64){
		"edited":  func(i *fakehub.Issue, id int64) { i.EditComment("visitor", id, "My password is [removed]") },
		"deleted": func(i *fakehub.Issue, id int64) { i.DeleteComment("maintainer", id) },
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("maintainer", "Login", "")
				id := issue.Comment("visitor", "My password is hunter2")
				r.card("hunter2")
				r.advance(time.Minute)
				change(issue, id)
				r.wantNoCard("hunter2")
			})
		})
	}
}
