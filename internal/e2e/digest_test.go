package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func (r *rig) digestsIn(chat int64) int { return len(r.messagesWith(chat, "☀️ Digest")) }

// ownPullAsking opens a pull request of the teammate's that asks for a review.
func (r *rig) ownPullAsking(title, login string) *fakehub.Pull {
	pull := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: title})
	pull.RequestReview("teammate", login)
	return pull
}

func TestTheDigestHasTurnsWaitingPullRequestsAndNews(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Old bug", "")
		r.ownPullAsking("Faster cart", "reviewer")
		fixed := r.repo.OpenIssue("teammate", "Typo", "")
		r.advance(5 * time.Hour)
		r.repo.OpenIssue("visitor", "New bug", "")
		r.repo.OpenIssue("maintainer", "A question", "@teammate?")
		fixed.Close("maintainer")
		r.advance(4 * time.Hour)
		digest := r.privateNotice(teammate, "Digest")
		wantEqual(r, "it is silent", digest.Silent, false)
		wantGolden(r, "digest", digest.Text+"\n")
		wantEqual(r, "digests in the group", r.digestsIn(mainChat), 0)

		again := r.tellBot(teammate, "/digest")
		r.wantText(again, "Old bug", "Faster cart")
		r.wantNoText(again, "Typo")
	}, digestOn)
}

func TestAnEmptyDigestIsSentOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.restartAfter(10 * time.Hour)
		wantEqual(r, "messages", len(r.telegram.Shown(mainChat)), 0)
		r.wantText(r.sendCommand("/digest").Text, "Nothing is waiting for you")
	}, digestOn, pollingOff)
}

func TestTheDigestComesOnceADayAndIsSkippedWhenSixHoursLate(t *testing.T) {
	t.Parallel()
	at := clockIn(t, "UTC")
	withRotation(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "A bug", "")
		r.waitIdle()
		r.skipTo(at("2000-01-01 14:55"))
		wantEqual(r, "digests after one that is nearly six hours late", r.digestsIn(teammate.ID), 1)
		r.configure("PAGER_DIGEST=16:00", people)
		r.restartAfter(0)
		r.advance(2 * time.Hour)
		wantEqual(r, "digests on the day that the time was changed", r.digestsIn(teammate.ID), 1)

		r.repo.OpenIssue("teammate", "Typo", "").Close("maintainer")
		r.waitIdle()
		r.skipTo(at("2000-01-02 22:05"))
		wantEqual(r, "digests after one that is over six hours late", r.digestsIn(teammate.ID), 1)
		r.skipTo(at("2000-01-03 16:00"))
		wantEqual(r, "digests a day later", r.digestsIn(teammate.ID), 2)
		r.wantText(r.lastWith(teammate.ID, "Digest").Text, "Typo · maintainer closed")
	}, digestOn)
}

func TestAPersonsDigestFollowsTheirOwnZoneAndHasWhatCameInTheirQuietHours(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.joinAndStart(r.person, teammate)
		r.repo.OpenIssue("visitor", "Evening", "") // at 19:00 in New York
		r.advance(5 * time.Hour)
		r.repo.OpenIssue("maintainer", "Night", "@teammate?")
		r.waitIdle()
		r.skipTo(clockIn(t, "America/New_York")("2000-01-01 08:58"))
		wantEqual(r, "digests before nine", r.digestsIn(teammate.ID), 0)
		r.advance(2 * time.Minute)
		r.wantText(r.lastWith(teammate.ID, "Digest").Text, "Came in quiet hours\n• acme/shop#2 · Night")
		wantEqual(r, "sounds", r.soundsIn(teammate.ID), 1)
	}, digestOn, pollingOff, rarely, `people = [
		{ telegram = 1001, github = "maintainer" },
		{ telegram = 1003, github = "teammate", timezone = "America/New_York", quiet_hours = "22:00-07:00" },
	]`)
}

func TestADigestHoldsOnlyWhatItsChatMaySee(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.telegram.AddChat(fakegram.Forum(backendChat))
		r.telegram.Join(mainChat, r.person, reviewer)
		r.joinAndStart(teammate)
		hush := r.addHookedRepo("acme/hush")
		hush.SetPrivate("maintainer", true)
		hush.SetRole("teammate", fakehub.Member)
		r.repo.OpenIssue("visitor", "Plain bug", "")
		hush.OpenIssue("visitor", "Private bug", "")
		r.repo.OpenIssue("visitor", "Backend bug", "", "backend")
		r.repo.OpenIssue("teammate", "Backend news", "", "backend").Close("maintainer")
		backendPull := r.ownPullAsking("Backend pull", "reviewer")
		backendPull.Label("teammate", "backend")
		r.waitIdle()

		r.restartAfter(9 * time.Hour)
		for _, chat := range []int64{mainChat, teammate.ID} {
			wantEqual(r, "digests", r.digestsIn(chat), 1)
			r.wantText(r.lastWith(chat, "Digest").Text, "Plain bug", "Private bug")
			r.wantNoText(r.lastWith(chat, "Digest").Text, "Backend")
		}
		r.wantText(r.lastWith(backendChat, "Digest for maintainer, Reviewer").Text, "Backend bug", "Backend pull")
		r.wantNoText(r.lastWith(backendChat, "Digest").Text, "Plain bug")

		r.setPublic(true)
		r.restartAfter(day)
		r.wantText(r.lastWith(mainChat, "Digest").Text, "Plain bug")
		r.wantNoText(r.visibleText(), "Private bug", "hush")
	}, digestOn, pollingOff, fmt.Sprint("[[rules]]\nlabel = 'backend'\nchat = ", int64(backendChat)))
}

func TestALongDigestFitsOneMessageAndSaysWhatItLeftOut(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		const turns = 50
		for i := range turns {
			r.repo.OpenIssue("visitor", fmt.Sprint(i, strings.Repeat("🐞", 100)), "")
		}
		r.repo.OpenIssue("teammate", "Typo", "").Close("maintainer")
		r.advance(time.Minute)
		digest := r.tellBot(teammate, "/digest")
		r.wantText(digest, fmt.Sprintf("and %d more", turns-strings.Count(digest, "🐞…")), "Typo", "/inbox lists all")
	})
}
