package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

// damage flips a bit in the records of a table that choose accepts, while pager is down.
func (r *rig) damage(table string, choose func(key string) bool) {
	r.t.Helper()
	r.down()
	db, err := bolt.Open(filepath.Join(r.dir, "pager.db"), 0o600, nil)
	r.must(err)
	defer db.Close()
	r.must(db.Update(func(tx *bolt.Tx) error {
		bucket, damaged := tx.Bucket([]byte(table)), map[string][]byte{}
		r.must(bucket.ForEach(func(key, value []byte) error {
			if choose(string(key)) {
				damaged[string(key)] = append(value[:len(value)-1:len(value)-1], value[len(value)-1]^1)
			}
			return nil
		}))
		if len(damaged) == 0 {
			r.t.Fatalf("no record of %q was damaged", table)
		}
		for key, value := range damaged {
			r.must(bucket.Put([]byte(key), value))
		}
		return nil
	}))
}

func TestADamagedItemCostsOnlyItselfAndIsToldOf(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue, old := r.putAside("Damaged")
		_, other := r.putAside("Whole")
		id := string(r.issueID(issue))
		r.damage("items", func(key string) bool { return strings.HasSuffix(key, id) })
		r.up()
		r.pass(time.Hour + time.Minute)
		equal(r, "the other is back", r.now(other).Deleted, true)
		r.card("found damage", id)
		equal(r, "what failed", r.health().Failure.What, "later "+id)
		equal(r, "damaged records", r.health().Damaged, 1)
		r.says(r.press(old, "Undo").Text, "damaged")

		r.pass(2 * time.Hour)
		equal(r, "healthy", r.health().OK, true)
		issue.Comment("visitor", "Any news?")
		equal(r, "the topic in which it starts afresh", r.card("Any news?").Topic, old.Topic)
	}, laterInAnHour, unpolled, onFile)
}

func TestDamageInAnyOtherTableStopsNothing(t *testing.T) {
	t.Parallel()
	for _, table := range []string{"topics", "repos", "repo names", "hooks", "receipts", "audit", "values", "schedule"} {
		t.Run(table, func(t *testing.T) {
			play(t, func(r *rig) {
				issue, _ := r.putAside("Survivor")
				r.damage(table, func(string) bool { return true })
				r.up()
				r.hook.Send(r.hook.Deliveries()[1].Webhook)
				r.pass(2 * time.Hour)
				r.press(r.card("Survivor", "visitor opened it"), "Close", "Confirm")
				r.settle()
				equal(r, "closed", issue.State().Closed, true)
				equal(r, "healthy", r.health().OK, true)
			}, laterInAnHour, onFile)
		})
	}
}
