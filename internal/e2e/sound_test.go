package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records"
)

func TestAnOutsiderCannotMakeAPhoneRingAtWill(t *testing.T) {
	t.Parallel()
	for name, pester := range map[string]func(*rig, *fakehub.Issue){
		"closing and reopening": func(r *rig, issue *fakehub.Issue) {
			issue.Close("visitor")
			r.pass(2 * time.Second)
			issue.Reopen("visitor")
		},
		"commenting": func(_ *rig, issue *fakehub.Issue) { issue.Comment("visitor", "Hello?") },
		"mentioning": func(_ *rig, issue *fakehub.Issue) { issue.Comment("visitor", "@maintainer hello?") },
		"writing after each Done": func(r *rig, issue *fakehub.Issue) {
			r.press(r.card("Look"), "Done")
			issue.Comment("visitor", "Hello?")
		},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Look at me", "")
				for range 30 {
					r.pass(5 * time.Second)
					pester(r, issue)
					equal(r, "open cards", r.openItems("Look at me"), 1)
				}
				equal(r, "sounds within the gap", r.sounds(), 1)
				r.pass(records.SoundGap)
				equal(r, "sounds once the gap is over", r.sounds(), 2)
				r.pass(time.Hour)
				equal(r, "sounds after an hour", r.sounds(), 2)
			})
		})
	}
}

func TestWhatNoLongerWaitsMakesNoSoundWhenTheGapIsOver(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig, *fakehub.Issue){
		"answered":        func(_ *rig, issue *fakehub.Issue) { issue.Comment("maintainer", "Yes") },
		"closed":          func(_ *rig, issue *fakehub.Issue) { issue.Close("visitor") },
		"done and undone": func(r *rig, _ *fakehub.Issue) { r.press(r.card(), "Done", "Undo") },
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				r.pass(time.Minute)
				issue.Comment("visitor", "Hello?")
				r.pass(time.Minute)
				equal(r, "sounds", r.soundsDuring(func() { end(r, issue) }), 0)
			})
		})
	}
}

func TestAReturnFromLaterSoundsWithinTheGap(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "A bug", "")
		r.press(r.card(), "Later")
		r.pass(2 * time.Minute)
		equal(r, "sounds", r.sounds(), 2)
	}, "PAGER_LATER=1m")
}

func TestSilentThingsNeverDelayACardThatSounds(t *testing.T) {
	t.Parallel()
	for name, flood := range map[string]func(*rig){
		"reports": func(r *rig) {
			for i := range 100 {
				r.knock(fmt.Sprintf(`{"type":"report","text":"Report %d"}`, i), time.Now(), nil)
			}
		},
		"reports that trickle in": func(r *rig) {
			for i := range 20 {
				r.knock(fmt.Sprintf(`{"type":"report","text":"Report %d"}`, i), time.Now(), nil)
				r.pass(8 * time.Second)
			}
		},
		"a muted repository": func(r *rig) {
			other := r.anotherRepo("noisy")
			other.OpenIssue("maintainer", "Known", "")
			r.command("/mute maintainer/noisy 1h")
			for i := range 7 {
				other.OpenIssue("visitor", fmt.Sprint("Noise ", i), "")
			}
		},
		"edits": func(r *rig) {
			issue := r.repo.OpenIssue("visitor", "Labelled", "")
			r.pass(2 * time.Minute)
			for i := range 30 {
				issue.Label("maintainer", fmt.Sprint(100-i))
				issue.Edit("maintainer", fmt.Sprint("Labelled ", i), "")
				r.pass(time.Second)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			playControlled(t, func(r *rig, _ *fakehub.Repo) {
				flood(r)
				r.pass(15 * time.Second)
				r.repo.OpenIssue("visitor", "A real bug", "")
				r.pass(4 * time.Second)
				equal(r, "it is silent", r.card("A real bug").Silent, false)
				equal(r, "429s", r.telegram.Floods(), 0)
			}, paced)
		})
	}
}

func TestReportsAreFoldedAndLeaveTheSummaryAfterTheirWeek(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		for i := range 40 {
			r.knock(fmt.Sprintf(`{"type":"report","text":"Report %d"}`, i), time.Now(), nil)
		}
		r.pass(2 * time.Minute)
		r.press(r.card("🌊", " reports"), "Open reports")
		r.pass(2 * time.Minute)
		equal(r, "cards for reports, at least three", r.openItems("Report ") >= 3, true)
		r.away(8 * day)
		r.pass(time.Hour)
		equal(r, "open summaries", r.openItems("🌊"), 0)
		equal(r, "sounds", r.sounds(), 0)
	}, paced, unpolled)
}
