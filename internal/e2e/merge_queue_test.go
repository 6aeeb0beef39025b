package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestMergeComesBackWhenTheQueueDropsThePullRequest(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p, card := r.queuedPull()
		r.wantText(r.refresh(card).Text, "merge queue")
		p.Dequeue()
		r.advance(2 * time.Hour)
		card = r.card()
		wantEqual(r, "the card has it in the queue", strings.Contains(card.Text, "it is in the merge queue"), false)
		r.wantButtons(card, "Diff", "Approve", "Merge", "Later", "Done", "More", "Open")
	})
}

func TestTheQueueDropsAPullRequestForAnInvalidMergeCommit(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p, _ := r.queuedPull()
		r.hook.SetMode(fakehub.Hold)
		p.Dequeue()
		for _, w := range r.hook.TakeHeld() {
			r.hook.Send(w.With("reason", "INVALID_MERGE_COMMIT"))
		}
		wantEqual(r, "the card has it in the queue", strings.Contains(r.card().Text, "it is in the merge queue"), false)
	})
}

func TestRemovalFromTheQueuePagesWhateverWasPressedSinceMerge(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p, card := r.queuedPull()
		r.telegram.Reply(r.person, card, "Queued, thank you!")
		r.press(card, "Post")
		r.advance(time.Hour)
		wantEqual(r, "sounds", r.soundsDuring(p.Dequeue), 1)
		wantEqual(r, "open cards", r.openCardCount("dropped it"), 1)
	})
}

func TestEvenAnAdminsMergeGoesThroughTheQueueAndItsRules(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		blocked, noGraphQL bool
		approvals          int
		queued             bool
	}{
		"clean":                    {queued: true},
		"clean, without GraphQL":   {noGraphQL: true, queued: true},
		"blocked, and ready":       {blocked: true, queued: true},
		"blocked, without GraphQL": {blocked: true, noGraphQL: true, queued: true},
		"blocked, and not ready":   {blocked: true, approvals: 1},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.github.SetQuirks(fakehub.Quirks{AdminsBypass: true, QueueReportsBlocked: c.blocked})
				r.repo.Configure(func(s *fakehub.Settings) { s.RequiredApprovals = c.approvals })
				if c.noGraphQL {
					r.refuseGraphQL()
				}
				p, card := r.queuedPull()
				wantEqual(r, "queued", p.State().Queued, c.queued)
				wantEqual(r, "merged", p.State().Merged, false)
				wantEqual(r, "the card calls it blocked", strings.Contains(r.refresh(card).Text, "⛔"), !c.queued)
			}, pollingOff)
		})
	}
}
