package e2e

import (
	"strings"
	"testing"
	"time"
)

func TestADamagedItemAffectsNoOtherAndIsReported(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue, old := r.openAndSnooze("Damaged")
		_, other := r.openAndSnooze("Whole")
		id := string(r.issueID(issue))
		r.damage("items", func(key string) bool { return strings.HasSuffix(key, id) })
		r.start()
		r.advance(time.Hour + time.Minute)
		wantEqual(r, "the other is back", r.refresh(other).Deleted, true)
		r.card("found damage", id)
		wantEqual(r, "what failed", r.health().Failure.What, "later "+id)
		wantEqual(r, "damaged records", r.health().Damaged, 1)
		r.wantText(r.press(old, "Undo").Text, "damaged")

		r.advance(2 * time.Hour)
		wantEqual(r, "healthy", r.health().OK, true)
		issue.Comment("visitor", "Any news?")
		wantEqual(r, "the topic in which it starts afresh", r.card("Any news?").Topic, old.Topic)
	}, laterInAnHour, pollingOff, onFile)
}

func TestDamageInAnyOtherTableStopsNothing(t *testing.T) {
	t.Parallel()
	for _, table := range []string{"topics", "repos", "repo names", "hooks", "receipts", "audit", "values", "schedule", "permissions"} {
		t.Run(table, func(t *testing.T) {
			withPager(t, func(r *rig) {
				issue, _ := r.openAndSnooze("Survivor")
				r.damage(table, func(string) bool { return true })
				r.start()
				r.hook.Send(r.hook.Deliveries()[1].Webhook)
				r.advance(2 * time.Hour)
				r.press(r.card("Survivor", "visitor opened it"), "Close", "Completed")
				r.waitIdle()
				wantEqual(r, "closed", issue.State().Closed, true)
				wantEqual(r, "healthy", r.health().OK, true)
			}, laterInAnHour, onFile)
		})
	}
}
