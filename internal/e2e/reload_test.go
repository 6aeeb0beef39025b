package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestASilentCardSoundsOnceARuleHasItPage(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		wantEqual(r, "the card is silent", r.card().Silent, true)
		wantEqual(r, "sounds", r.soundsDuring(func() { issue.Label("triage[bot]", "bug") }), 1)
		wantEqual(r, "sounds for another label", r.soundsDuring(func() { issue.Label("triage[bot]", "ui") }), 0)
	}, "[[rules]]\nlabel = 'bug'\naction = 'page'\n[[rules]]\nkind = 'issue'\naction = 'silent'")
}

func TestAnItemFollowsItsRuleToAnotherTopic(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		topic := r.telegram.CreateTopic(r.person, mainChat, "Bugs")
		r.configure(fmt.Sprint("[[rules]]\nlabel = 'bug'\ntopic = ", topic))
		r.Pager.Reload(config.Load("", r.Environ))
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.card()
		wantEqual(r, "sounds", r.soundsDuring(func() { issue.Label("maintainer", "bug") }), 0)
		wantEqual(r, "the topic", r.card().Topic, topic)
	})
}

func TestItemsReturnToTheMainChatOnceNoRuleNamesTheirs(t *testing.T) {
	t.Parallel()
	const other = -1009876543210
	for name, apply := range map[string]func(*rig){
		"a reload":  func(r *rig) { r.Pager.Reload(config.Load("", r.Environ)) },
		"a restart": func(r *rig) { r.restartAfter(time.Minute) },
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.telegram.AddChat(fakegram.Forum(other))
				r.repo.OpenIssue("visitor", "A bug", "")
				r.advance(3 * time.Hour)
				r.configure()
				apply(r)
				r.advance(3 * time.Hour)
				wantEqual(r, "open cards in the main chat", r.openCardCount("A bug"), 1)
				r.telegram.Say(r.person, mainChat, 0, "/inbox")
				r.card("Inbox", "A bug")
			}, fmt.Sprint("[[rules]]\nkind = 'issue'\nchat = ", int64(other)))
		})
	}
}

// keepOnlyTheMaintainer takes the rest of the team out of the settings.
func (r *rig) keepOnlyTheMaintainer() {
	r.configure("[[people]]\ntelegram = 1001\ngithub = 'maintainer'")
	r.Pager.Reload(config.Load("", r.Environ))
}

func TestARequestEndsThoughItsPersonHasLeftTheSettings(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*fakehub.Pull){
		"withdrawn": func(p *fakehub.Pull) { p.RemoveReviewRequest("maintainer", "reviewer") },
		"answered":  func(p *fakehub.Pull) { p.Review("reviewer", fakehub.ChangesRequested, "No") },
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, func(r *rig) {
				p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
				p.RequestReview("teammate", "reviewer")
				card := r.card()
				r.keepOnlyTheMaintainer()
				r.advance(time.Minute)
				end(p)
				r.wantButtons(card, "Diff", "Approve", "Merge", "More", "Open")
			})
		})
	}
}

func TestAnActionUnderWayEndsOnceTheSettingsForbidIt(t *testing.T) {
	t.Parallel()
	for name, forbid := range map[string]func(*rig){
		"its person is removed": (*rig).keepOnlyTheMaintainer,
		"read_only": func(r *rig) {
			r.Environ = append(r.Environ, "PAGER_READ_ONLY=true")
			r.restartAfter(time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, func(r *rig) {
				p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
				card := r.card()
				fix := r.failWithBadGateway("*/pulls/%d", p.Number())
				r.pressAs(reviewer, card, "Merge", "Confirm")
				r.waitIdle()
				forbid(r)
				fix()
				r.advance(15 * time.Minute)
				wantEqual(r, "who merged", p.State().ClosedBy, "")
				r.wantText(r.refresh(card).Text, "Could not merge")
			})
		})
	}
}

func TestAnUpdateSettlesThoughOneOfItsRepositoriesIsNoLongerWatched(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p, other := r.openDependencyUpdate(r.repo, "success"), r.openDependencyUpdate(r.addHookedRepo("blog"), "success")
		card := r.card("left-pad")
		r.configure("PAGER_GITHUB_REPOS=acme/shop")
		r.restartAfter(time.Minute)
		other.Merge("maintainer")
		p.Merge("maintainer")
		r.advance(3 * time.Hour)
		r.wantButtons(card, "Open")
	})
}

func TestOpenItemsFollowTheSettingsToAnotherChat(t *testing.T) {
	t.Parallel()
	const other = -1009876543210
	for name, c := range map[string]struct {
		setting string
		kicked  bool
	}{
		"telegram.chat":                          {setting: fmt.Sprint("PAGER_TELEGRAM_CHAT=", int64(other))},
		"telegram.chat, with the bot kicked out": {setting: fmt.Sprint("PAGER_TELEGRAM_CHAT=", int64(other)), kicked: true},
		"a new rule":                             {setting: fmt.Sprint("[[rules]]\nkind = 'issue'\nchat = ", int64(other))},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.telegram.AddChat(fakegram.Forum(other))
				r.repo.OpenIssue("visitor", "Open", "")
				r.repo.OpenIssue("visitor", "Put off", "")
				closed := r.repo.OpenIssue("visitor", "Closed", "")
				old := r.card("📝 Open")
				r.press(r.card("Put off"), "Later", "1h")
				closed.Close("visitor")
				r.waitIdle()
				if c.kicked {
					r.telegram.Kick(mainChat)
				}
				r.configure(c.setting)
				r.restartAfter(time.Minute)
				wantEqual(r, "cards in the new chat", len(r.telegram.Shown(other)), 1)
				if !c.kicked {
					wantEqual(r, "the old card has buttons", !r.refresh(old).Deleted && len(r.refresh(old).Buttons) > 0, false)
				}
				r.advance(2 * time.Hour)
				r.restartAfter(time.Minute)
				moved := r.telegram.Shown(other)
				wantEqual(r, "cards in the new chat once Later is over", len(moved), 2)
				r.wantText(r.press(moved[0], "Close").Text, "Close acme/shop#1?")
				wantEqual(r, "problems", fmt.Sprint(r.health().Problems), "[]")
				wantEqual(r, "backlog", r.health().Backlog, 0)
			})
		})
	}
}
