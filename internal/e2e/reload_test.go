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
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		equal(r, "the card is silent", r.card().Silent, true)
		equal(r, "sounds", r.soundsDuring(func() { issue.Label("triage[bot]", "bug") }), 1)
		equal(r, "sounds for another label", r.soundsDuring(func() { issue.Label("triage[bot]", "ui") }), 0)
	}, "[[rules]]\nlabel = 'bug'\naction = 'page'\n[[rules]]\nkind = 'issue'\naction = 'silent'")
}

func TestAnItemFollowsItsRuleToAnotherTopic(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		topic := r.telegram.CreateTopic(r.person, stageChat, "Bugs")
		r.configure(fmt.Sprint("[[rules]]\nlabel = 'bug'\ntopic = ", topic))
		r.Pager.Reload(config.Load("", r.Environ))
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.card()
		equal(r, "sounds", r.soundsDuring(func() { issue.Label("maintainer", "bug") }), 0)
		equal(r, "the topic", r.card().Topic, topic)
	})
}

func TestWhatWaitsInAChatThatNoRuleNamesAnyMoreComesHome(t *testing.T) {
	t.Parallel()
	const other = -1009876543210
	for name, apply := range map[string]func(*rig){
		"a reload":  func(r *rig) { r.Pager.Reload(config.Load("", r.Environ)) },
		"a restart": func(r *rig) { r.away(time.Minute) },
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.telegram.AddChat(fakegram.Forum(other))
				r.repo.OpenIssue("visitor", "A bug", "")
				r.pass(3 * time.Hour)
				r.configure()
				apply(r)
				r.pass(3 * time.Hour)
				equal(r, "open cards in the main chat", r.openItems("A bug"), 1)
				r.telegram.Say(r.person, stageChat, 0, "/inbox")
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
			playTeam(t, func(r *rig) {
				p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "Teamwork"})
				p.RequestReview("teammate", "reviewer")
				card := r.card()
				r.keepOnlyTheMaintainer()
				r.pass(time.Minute)
				end(p)
				r.offers(card, "Open")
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
			r.away(time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			playTeam(t, func(r *rig) {
				p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
				card := r.card()
				mend := r.break502("*/pulls/%d", p.Number())
				r.pressAs(reviewer, card, "Merge", "Confirm")
				r.settle()
				forbid(r)
				mend()
				r.pass(15 * time.Minute)
				equal(r, "who merged", p.State().ClosedBy, "")
				r.says(r.now(card).Text, "Could not merge")
			})
		})
	}
}

func TestAnUpdateSettlesThoughOneOfItsRepositoriesIsNoLongerWatched(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p, other := r.bump(r.repo, "success"), r.bump(r.anotherRepo("blog"), "success")
		card := r.card("left-pad")
		r.configure("PAGER_GITHUB_REPOS=acme/shop")
		r.away(time.Minute)
		other.Merge("maintainer")
		p.Merge("maintainer")
		r.pass(3 * time.Hour)
		r.offers(card, "Open")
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
			play(t, func(r *rig) {
				r.telegram.AddChat(fakegram.Forum(other))
				r.repo.OpenIssue("visitor", "Open", "")
				r.repo.OpenIssue("visitor", "Put off", "")
				closed := r.repo.OpenIssue("visitor", "Closed", "")
				old := r.card("📝 Open")
				r.press(r.card("Put off"), "Later", "1h")
				closed.Close("visitor")
				r.settle()
				if c.kicked {
					r.telegram.Kick(stageChat)
				}
				r.configure(c.setting)
				r.away(time.Minute)
				equal(r, "cards in the new chat", len(r.telegram.Shown(other)), 1)
				if !c.kicked {
					equal(r, "the old card has buttons", !r.now(old).Deleted && len(r.now(old).Buttons) > 0, false)
				}
				r.pass(2 * time.Hour)
				r.away(time.Minute)
				moved := r.telegram.Shown(other)
				equal(r, "cards in the new chat once Later is over", len(moved), 2)
				r.says(r.press(moved[0], "Close").Text, "Close acme/shop#1?")
				equal(r, "problems", fmt.Sprint(r.health().Problems), "[]")
				equal(r, "backlog", r.health().Backlog, 0)
			})
		})
	}
}
