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
			r.advance(2 * time.Second)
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
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Look at me", "")
				for range 30 {
					r.advance(5 * time.Second)
					pester(r, issue)
					wantEqual(r, "open cards", r.openCardCount("Look at me"), 1)
				}
				wantEqual(r, "sounds within the gap", r.soundCount(), 1)
				r.advance(records.SoundGap)
				wantEqual(r, "sounds once the gap is over", r.soundCount(), 2)
				r.advance(time.Hour)
				wantEqual(r, "sounds after an hour", r.soundCount(), 2)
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
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				r.advance(time.Minute)
				issue.Comment("visitor", "Hello?")
				r.advance(time.Minute)
				wantEqual(r, "sounds", r.soundsDuring(func() { end(r, issue) }), 0)
			})
		})
	}
}

func TestAReturnFromLaterSoundsWithinTheGap(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "A bug", "")
		r.press(r.card(), "Later")
		r.advance(2 * time.Minute)
		wantEqual(r, "sounds", r.soundCount(), 2)
	}, "PAGER_LATER=1m")
}

func TestSilentThingsNeverDelayACardThatSounds(t *testing.T) {
	t.Parallel()
	for name, flood := range map[string]func(*rig){
		"reports": func(r *rig) {
			for i := range 100 {
				r.postControl(fmt.Sprintf(`{"type":"report","text":"Report %d"}`, i), time.Now(), nil)
			}
		},
		"reports that trickle in": func(r *rig) {
			for i := range 20 {
				r.postControl(fmt.Sprintf(`{"type":"report","text":"Report %d"}`, i), time.Now(), nil)
				r.advance(8 * time.Second)
			}
		},
		"a muted repository": func(r *rig) {
			other := r.addHookedRepo("noisy")
			other.OpenIssue("maintainer", "Known", "")
			r.sendCommand("/mute maintainer/noisy 1h")
			for i := range 7 {
				other.OpenIssue("visitor", fmt.Sprint("Noise ", i), "")
			}
		},
		"edits": func(r *rig) {
			issue := r.repo.OpenIssue("visitor", "Labelled", "")
			r.advance(2 * time.Minute)
			for i := range 30 {
				issue.Label("maintainer", fmt.Sprint(100-i))
				issue.Edit("maintainer", fmt.Sprint("Labelled ", i), "")
				r.advance(time.Second)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
				flood(r)
				r.advance(15 * time.Second)
				r.repo.OpenIssue("visitor", "A real bug", "")
				r.advance(4 * time.Second)
				wantEqual(r, "it is silent", r.card("A real bug").Silent, false)
				wantEqual(r, "429s", r.telegram.Floods(), 0)
			}, rateLimitsOn)
		})
	}
}

func TestReportsAreFoldedAndLeaveTheSummaryAfterTheirWeek(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		for i := range 40 {
			r.postControl(fmt.Sprintf(`{"type":"report","text":"Report %d"}`, i), time.Now(), nil)
		}
		r.advance(2 * time.Minute)
		r.press(r.card("🌊", " reports"), "Open reports")
		r.advance(2 * time.Minute)
		wantEqual(r, "cards for reports, at least three", r.openCardCount("Report ") >= 3, true)
		r.restartAfter(8 * day)
		r.advance(time.Hour)
		wantEqual(r, "open summaries", r.openCardCount("🌊"), 0)
		wantEqual(r, "sounds", r.soundCount(), 0)
	}, rateLimitsOn, pollingOff)
}
