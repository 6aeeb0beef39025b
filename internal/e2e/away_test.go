package e2e

import (
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestWhoeverIsAwayKeepsTheirTurnsHearsNothingAndReturnsToOneDigest(t *testing.T) {
	t.Parallel()
	for name, comeBack := range map[string]func(*rig){
		"at the time": func(r *rig) { r.restartAfter(13 * day) },
		"sooner":      func(r *rig) { r.tellBot(teammate, "/away off") },
	} {
		t.Run(name, func(t *testing.T) {
			withRotation(t, func(r *rig) {
				r.repo.OpenIssue("maintainer", "Before", "@teammate, is this yours?")
				r.advance(time.Minute)
				r.wantText(r.tellBot(teammate, "/away 14D"), "You are away until Sat 15 Jan")
				r.repo.OpenIssue("maintainer", "During", "@teammate, and this?")
				for _, title := range []string{"Before", "During"} {
					card := r.card(title)
					r.wantText(card.Text, "teammate's turn", "teammate is away until Sat 15 Jan")
					wantEqual(r, "mentions", mentioned(card), "[]")
				}
				r.restartAfter(day + 9*time.Hour)
				r.wantSounds(0, 0, 1)
				wantEqual(r, "messages about it", len(r.messagesWith(teammate.ID, "During")), 0)

				comeBack(r)
				r.advance(time.Hour)
				r.wantText(r.privateNotice(teammate, "Digest").Text, "Before", "During")
				r.wantNoText(r.card("During").Text, "away")
				r.wantSounds(0, 0, 2)
			}, digestOn, "PAGER_ONCALL_PEOPLE=")
		})
	}
}

func TestTheGroupDoesNotSoundForSomeoneAwayWhoHasNotStartedTheBot(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.telegram.Say(teammate, mainChat, 0, "/away 3h")
		r.waitIdle()
		wantEqual(r, "sounds", r.soundsDuring(func() { r.repo.OpenIssue("maintainer", "A bug", "@teammate?") }), 0)
		r.advance(2 * time.Hour)
		r.wantText(r.lastWith(mainChat, "Digest for teammate").Text, "A bug")
	}, pollingOff)
}

func TestASoleUserWhoIsAwayHearsUrgentCardsUnlessTheySayAll(t *testing.T) {
	t.Parallel()
	for rotation, sounds := range map[string]int{"": 1, "maintainer": 4} {
		withPager(t, func(r *rig) {
			r.telegram.Join(mainChat, r.person)
			r.sendCommand("/away 14d")
			wantEqual(r, "sounds for an issue", r.soundsDuring(func() { r.repo.OpenIssue("visitor", "A bug", "") }), 0)
			wantEqual(r, "sounds for a red main", r.soundsDuring(func() { r.breakMain("CI") }), sounds)
			r.sendCommand("/away 14d all")
			wantEqual(r, "sounds with all", r.soundsDuring(func() { r.breakMain("Lint") }), 0)
		}, pollingOff, "PAGER_ONCALL_PEOPLE="+rotation)
	}
}

func TestMuteTakesPatterns(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		other := r.addHookedRepo("labs/toy")
		sounds := func(repo *fakehub.Repo) int { return r.soundsDuring(func() { repo.OpenIssue("visitor", "A bug", "") }) }
		r.wantText(r.sendCommand("/mute ACME/* 5h").Text, "Those repositories' cards come without a sound")
		wantEqual(r, "sounds from a repository that matches", sounds(r.repo), 0)
		wantEqual(r, "sounds from another", sounds(other), 1)
		r.wantText(r.sendCommand("/why acme/shop").Text, "muted until")
		r.sendCommand("/unmute acme/shop")
		wantEqual(r, "sounds once it is unmuted by name", sounds(r.repo), 1)

		r.sendCommand("/mute labs/toy 5h")
		r.sendCommand("/unmute *")
		wantEqual(r, "sounds once all are unmuted", sounds(other), 1)
		r.sendCommand("/mute labs/* 30m")
		r.advance(time.Hour)
		wantEqual(r, "sounds after the time", sounds(other), 1)
	}, pollingOff)
}

func TestMuteCoversItsSendersOwnItemsFromOtherRepositories(t *testing.T) {
	t.Parallel()
	followed(t, true, func(r *rig, upstream *fakehub.Repo) {
		r.startFollowing()
		sounds := func() int {
			before := r.soundCount()
			upstream.OpenIssue("lead", "A question", "@maintainer?")
			r.advance(2 * time.Minute)
			return r.soundCount() - before
		}
		wantEqual(r, "sounds at first", sounds(), 1)
		r.wantText(r.sendCommand("/mute upstream/lob").Text, "Name a repository")
		r.sendCommand("/mute https://github.com/upstream/lib")
		wantEqual(r, "sounds when it is muted by name", sounds(), 0)
		r.sendCommand("/unmute upstream/*")
		wantEqual(r, "sounds when it is unmuted", sounds(), 1)
		r.sendCommand("/mute upstream/*")
		wantEqual(r, "sounds when it is muted by a pattern", sounds(), 0)
	})
}
