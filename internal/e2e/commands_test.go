package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestInboxListsTheUrgentAndTheOldestFirstInPages(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.wantText(r.sendCommand("/inbox").Text, "Nothing is waiting")
		for i := range 10 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Issue ", i+1, "."), "")
			r.waitIdle()
		}
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.press(r.card("Issue 2."), "Done")
		r.press(r.card("Issue 3."), "Later", "1h")
		inbox := r.sendCommand("/inbox@" + fakegram.BotUsername)
		first := formatMessage(inbox)
		r.press(inbox, "Next")
		wantGolden(r, "inbox", first+formatMessage(r.refresh(inbox)))

		old := r.card("Issue 10.", "visitor opened it")
		r.press(inbox, "Open 9")
		wantEqual(r, "the old card has made way", r.refresh(old).Deleted, true)
		r.card("Issue 10.", "visitor opened it")
	})
}

func TestWhyTellsWhatArrivedWhatDecidedAndWhatWasSent(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		paged, dropped := r.repo.OpenIssue("visitor", "Paged", ""), r.repo.OpenIssue("visitor", "Dropped", "", "wontfix")
		run := r.repo.StartRun(fakehub.RunSpec{Branch: "feature"})
		run.Finish("failure")
		for about, parts := range map[string][]string{
			paged.URL() + "#issuecomment-1": {
				"issues.opened: pages by default, as visitor opened it", "a card was sent",
			},
			"ACME/shop#" + fmt.Sprint(dropped.Number()): {"stays quiet by rule 1"},
			run.URL() + "/job/5":                        {"not on the default branch"},
			"https://github.com/acme/shop/pull/99":      {"has nothing on this", "Check that the hook sends"},
			"https://github.com/acme/other/issues/1":    {"Nothing has arrived from acme/other", "Recent Deliveries"},
			"banana":                                    {"Give the address of an issue"},
		} {
			r.wantText(r.sendCommand("/why "+about).Text, parts...)
		}
	}, "[[rules]]\nlabel = 'wontfix'\naction = 'drop'")
}

func TestMuteSilencesARepositoryForATimeExceptUrgentCards(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		sounds := func(title string) bool {
			r.repo.OpenIssue("visitor", title, "")
			return !r.card(title).Silent
		}
		r.wantText(r.sendCommand("/mute acme/nothing").Text, "Name a repository")
		r.wantText(r.sendCommand("/mute acme/shop soon").Text, "is not a delay")
		r.wantText(r.sendCommand("/mute 2H https://github.com/Acme/shop/issues").Text, "until Sat 1 Jan 02:00")
		wantEqual(r, "a sound while muted", sounds("First"), false)
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		wantEqual(r, "an urgent card is silent", r.card("CI on main").Silent, false)
		r.advance(2 * time.Hour)
		wantEqual(r, "a sound once the time is over", sounds("Second"), true)
		r.sendCommand("/mute acme/shop")
		r.sendCommand("/unmute acme/shop")
		wantEqual(r, "a sound after /unmute", sounds("Third"), true)
	})
}

func TestCommandsAreRegisteredAndEachAnswers(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		help := r.sendCommand("/help").Text
		wantEqual(r, "commands", len(r.telegram.Commands()), 12)
		for _, c := range r.telegram.Commands() {
			r.wantText(help, "/"+c.Name)
			r.sendCommand("/" + c.Name)
		}
		r.wantText(r.sendCommand("/status").Text, "healthy")
	})
}
