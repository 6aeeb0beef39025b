package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// command writes in the main view, and returns pager's reply.
func (r *rig) command(text string) fakegram.Message {
	r.t.Helper()
	r.settle()
	said := r.telegram.Say(r.person, stageChat, 0, text)
	r.settle()
	shown := r.telegram.Shown(stageChat)
	if len(shown) == 0 || shown[len(shown)-1].ReplyTo != said.ID {
		r.t.Fatalf("%s got no reply", text)
	}
	return shown[len(shown)-1]
}

func TestInboxListsTheUrgentAndTheOldestFirstInPages(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.says(r.command("/inbox").Text, "Nothing is waiting")
		for i := range 10 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Issue ", i+1, "."), "")
			r.settle()
		}
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.press(r.card("Issue 2."), "Done")
		r.press(r.card("Issue 3."), "Later", "1h")
		inbox := r.command("/inbox@" + fakegram.BotUsername)
		first := draw(inbox)
		r.press(inbox, "Next")
		golden(r, "inbox", first+draw(r.now(inbox)))

		old := r.card("Issue 10.", "visitor opened it")
		r.press(inbox, "Open 9")
		equal(r, "the old card has made way", r.now(old).Deleted, true)
		r.card("Issue 10.", "visitor opened it")
	})
}

func TestWhyTellsWhatArrivedWhatDecidedAndWhatWasSent(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		paged, dropped := r.repo.OpenIssue("visitor", "Paged", ""), r.repo.OpenIssue("visitor", "Dropped", "", "wontfix")
		run := r.repo.StartRun(fakehub.RunSpec{Branch: "feature"})
		run.Finish("failure")
		for about, parts := range map[string][]string{
			paged.URL() + "#issuecomment-1":             {"issues.opened: pages by default, as visitor opened it", "a card was sent"},
			"ACME/shop#" + fmt.Sprint(dropped.Number()): {"stays quiet by rule 1"},
			run.URL() + "/job/5":                        {"not on the default branch"},
			"https://github.com/acme/shop/pull/99":      {"has nothing on this", "Check that the hook sends"},
			"https://github.com/acme/other/issues/1":    {"Nothing has arrived from acme/other", "Recent Deliveries"},
			"banana":                                    {"Give the address of an issue"},
		} {
			r.says(r.command("/why "+about).Text, parts...)
		}
	}, "[[rules]]\nlabel = 'wontfix'\naction = 'drop'")
}

func TestMuteSilencesARepositoryForATimeUrgentCardsAside(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		sounds := func(title string) bool {
			r.repo.OpenIssue("visitor", title, "")
			return !r.card(title).Silent
		}
		r.says(r.command("/mute acme/nothing").Text, "Name a repository")
		r.says(r.command("/mute acme/shop soon").Text, "is not a delay")
		r.says(r.command("/mute 2H https://github.com/Acme/shop/issues").Text, "until Sat 1 Jan 02:00")
		equal(r, "a sound while muted", sounds("First"), false)
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		equal(r, "an urgent card is silent", r.card("CI on main").Silent, false)
		r.pass(2 * time.Hour)
		equal(r, "a sound once the time is over", sounds("Second"), true)
		r.command("/mute acme/shop")
		r.command("/unmute acme/shop")
		equal(r, "a sound after /unmute", sounds("Third"), true)
	})
}

func TestCommandsAreRegisteredAndEachAnswers(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		help := r.command("/help").Text
		equal(r, "commands", len(r.telegram.Commands()), 7)
		for _, c := range r.telegram.Commands() {
			r.says(help, "/"+c.Name)
			r.command("/" + c.Name)
		}
		r.says(r.command("/status").Text, "healthy")
	})
}

func TestARepositoryThatTurnsPrivateGetsNoNewCardInAPublicChat(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		r.pass(time.Hour)
		r.repo.OpenIssue("visitor", "Plans", "")
		r.repo.OpenIssue("visitor", "Schemes", "")
		r.pass(3 * time.Hour)
		r.press(r.card("Plans"), "Later", "1h")
		r.repo.Configure(func(s *fakehub.Settings) { s.Private = true })
		r.repo.OpenIssue("visitor", "More", "")
		r.noCard("More")
		r.telegram.Say(r.person, stageChat, 0, "/inbox")
		r.noCard("Inbox", "Schemes")
		r.pass(3 * time.Hour)
		equal(r, "cards back from Later", r.openItems("Plans"), 0)
	})
}
