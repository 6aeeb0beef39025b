package e2e

import (
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records"
)

func TestLaterBringsANewCardAtTheChosenTime(t *testing.T) {
	t.Parallel()
	// The bubble's clock starts at midnight UTC, which is 09:00 in Tokyo.
	for choice, wait := range map[string]time.Duration{"1h": time.Hour, "4h": 4 * time.Hour, "tomorrow": 24*time.Hour - 7*time.Minute} {
		t.Run(choice, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.repo.OpenIssue("visitor", "Not now", "")
				r.advance(7 * time.Minute) // between two runs of the schedule
				old := r.card("Not now")
				r.press(old, "Later", choice)
				r.wantButtons(old, "Reply", "Close", "Undo", "More", "Open")
				r.stop()
				r.start()
				r.advance(wait - 10*time.Second)
				wantEqual(r, "sounds just before the time", r.soundCount(), 1)
				r.advance(10 * time.Second)
				wantEqual(r, "sounds", r.soundCount(), 2)
				wantEqual(r, "the new card's topic", r.card("Not now").Topic, old.Topic)
				wantEqual(r, "the old card is deleted", r.refresh(old).Deleted, true)
			}, "PAGER_TIMEZONE=Asia/Tokyo")
		})
	}
}

func TestOnlyNewsOverridesDoneAndLater(t *testing.T) {
	t.Parallel()
	for _, button := range []string{"Done", "Later"} {
		t.Run(button, func(t *testing.T) {
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Aside", "")
				r.hook.SetMode(fakehub.Hold)
				issue.Comment("visitor", "older")
				late := r.hook.TakeHeld()[0]
				r.hook.Release()
				issue.Comment("visitor", "shown")
				r.press(r.card("shown"), button)

				r.hook.Send(late)
				issue.Label("maintainer", "bug")
				issue.Comment("stale[bot]", "beep")
				wantEqual(r, "sounds after old facts", r.soundCount(), 1)
				r.advance(records.SoundGap)
				issue.Comment("visitor", "newer")
				wantEqual(r, "the card after news is silent", r.card("newer").Silent, false)
				wantEqual(r, "sounds", r.soundCount(), 2)
			}, "PAGER_LATER=1h")
		})
	}
}

func TestDoneDoesNotCoverNewsThatTheCardHadNotShown(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Racing", "")
		seen := r.card("Racing")
		issue.Comment("visitor", "It also loses data")
		r.wantText(r.pressStale(seen, "Done").Text, "changed")
		r.wantButtons(r.card("It also loses data"), "Reply", "Close", "Later", "Done", "More", "Open")
	})
}

func TestIgnoreStaysQuietUntilUndo(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Noise", "")
		card := r.card("Noise")
		r.press(card, "Ignore")
		r.restartAfter(100 * day)
		issue.Comment("visitor", "Same here")
		r.wantButtons(card, "Reply", "Close", "Undo", "More", "Open")
		r.press(card, "Undo")
		wantEqual(r, "the card", r.card("Same here").ID, card.ID)
		wantEqual(r, "sounds", r.soundCount(), 1)
	})
}

func TestOnlyANewRedStreakBringsANewCard(t *testing.T) {
	t.Parallel()
	for _, button := range []string{"Ack", "Ignore", "Later"} {
		t.Run(button, func(t *testing.T) {
			withPager(t, func(r *rig) {
				run := func(conclusion string) { r.repo.StartRun(fakehub.RunSpec{}).Finish(conclusion) }
				run("failure")
				r.press(r.card("CI on main"), button)
				r.advance(20 * time.Minute)
				run("failure")
				run("cancelled")
				wantEqual(r, "sounds in one streak", r.soundCount(), 1)
				run("success")
				run("failure")
				r.wantButtons(r.card("CI on main", "run 5"), "Rerun", "Ack", "Later", "Ignore", "Done", "Open")
				wantEqual(r, "sounds", r.soundCount(), 2)
			}, "PAGER_LATER=1h")
		})
	}
}
