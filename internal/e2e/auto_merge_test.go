package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// mergeWhenGreen opens a pull request whose check "test" is pending, and confirms Merge when green on it.
func (r *rig) mergeWhenGreen() (*fakehub.Pull, fakegram.Message) {
	r.t.Helper()
	p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
	p.SetCheck("test", "")
	card := r.card("A change")
	r.press(card, "Merge when green", "Confirm")
	r.wantText(r.refresh(card).Text, "Will merge "+p.State().Head[:7]+" for Maintainer")
	return p, card
}

func TestMergeWhenGreenMergesAfterAMinuteOfUnchangedGreenChecks(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p, card := r.mergeWhenGreen()
		r.restartAfter(2 * time.Hour)
		r.press(card, "Approve", "Confirm") // the other buttons go on working
		p.SetCheck("test", "success")
		r.advance(50 * time.Second)
		p.SetCheck("late", "success")
		r.advance(55 * time.Second)
		wantEqual(r, "merged before the minute is over", p.State().Merged, false)
		r.advance(20 * time.Second)
		wantEqual(r, "merged", p.State().Merged, true)
		r.wantText(r.card("A change").Text, "pressed Merge when green: merged once its checks had been green")
		wantEqual(r, "the audit log", r.auditTrail(), "approve : done\nauto merge: done")
	})
}

func TestMergeWhenGreenNeverMergesAfterWhatEndsIt(t *testing.T) {
	t.Parallel()
	for reason, end := range map[string]func(*fakehub.Pull){
		"has changed since":       func(p *fakehub.Pull) { p.Push("visitor") },
		"changed since the card":  func(p *fakehub.Pull) { p.ChangeBase("visitor", "release") },
		"it is a draft":           func(p *fakehub.Pull) { p.SetDraft("visitor", true) },
		"review asks for changes": func(p *fakehub.Pull) { p.Review("maintainer", fakehub.ChangesRequested, "No") },
		"its checks fail":         func(p *fakehub.Pull) { p.SetCheck("lint", "failure") },
		"it is closed":            func(p *fakehub.Pull) { p.Close("visitor") },
	} {
		for _, told := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s, told by webhook: %t", reason, told), func(t *testing.T) {
				withPager(t, func(r *rig) {
					p, _ := r.mergeWhenGreen()
					p.SetCheck("test", "success")
					r.advance(55 * time.Second)
					if !told {
						r.hook.SetMode(fakehub.Hold)
					}
					end(p)
					p.SetCheck("test", "success")
					r.advance(3 * time.Minute)
					wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
					wantEqual(r, "the audit log", r.auditTrail(), "auto merge: not_done")
					if notices := r.notices(); len(notices) != 1 || !strings.Contains(notices[0].Text, reason) {
						t.Errorf("the notices are %v, want one that says %q", notices, reason)
					}
				}, pollingOff)
			})
		}
	}
}

func TestMergeWhenGreenCanBeCancelled(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p, card := r.mergeWhenGreen()
		r.press(card, "Cancel")
		r.wantNoText(r.refresh(card).Text, "Will merge")
		p.SetCheck("test", "success")
		r.advance(10 * time.Minute)
		wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
		wantEqual(r, "the audit log", r.auditTrail(), "cancel auto: done\nauto merge: not_done")
	})
}

func TestMergeWhenGreenGivesUpAfterADay(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p, card := r.mergeWhenGreen()
		r.restartAfter(day - 10*time.Minute)
		r.wantText(r.refresh(card).Text, "Will merge")
		r.advance(10 * time.Minute)
		r.wantText(r.refresh(card).Text, "⚠️ Could not merge", "not green within 24 hours")
		wantEqual(r, "notices", len(r.notices()), 1)
		p.SetCheck("test", "success")
		r.advance(10 * time.Minute)
		wantEqual(r, "merged", p.State().Merged, false)
	})
}

func TestMergeWhenGreenOutlastsAnOutageAndALostAnswer(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p, card := r.mergeWhenGreen()
		r.hook.SetMode(fakehub.Hold)
		fix := r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		p.SetCheck("test", "success")
		r.advance(20 * time.Minute)
		r.wantText(r.refresh(card).Text, "Will merge", "Waiting to try again")
		fix()
		r.github.Inject(fakehub.Fault{Method: "PUT", Times: 1, After: true, Reply: fakehub.Disconnect})
		r.advance(3 * time.Minute)
		wantEqual(r, "calls to merge", len(r.github.Calls("PUT", "*/merge")), 1)
		wantEqual(r, "the audit log", r.auditTrail(), "auto merge: done")
	}, pollingOff)
}

func TestMergeWhenGreenBypassesNoRule(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.Configure(func(s *fakehub.Settings) { s.RequiredApprovals = 1 })
		p, card := r.mergeWhenGreen()
		p.SetCheck("test", "success")
		r.advance(2 * time.Minute)
		r.wantText(r.refresh(card).Text, "⚠️ Could not merge", "needs an approving review")
		wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
	})
}

func TestMergeWhenGreenNeedsTheTokenThatMergeNeeds(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}).SetCheck("test", "")
		card := r.card()
		r.wantText(r.pressAs(teammate, card, "Merge when green").Text, "your own GitHub token")
		r.pressAs(reviewer, card, "Merge when green")
		r.wantText(r.pressAs(teammate, card, "Confirm").Text, "your own GitHub token")
	})
}
