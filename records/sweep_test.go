package records_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// sweep deletes all that has expired.
func (f *fixture) sweep() {
	f.Helper()
	tables, err := f.records.ExpiredTables(time.Now())
	f.check(err)
	for _, table := range tables {
		f.check(f.records.Sweep(f.Context(), table))
	}
}

func TestOnlyItemsThatCannotPageAgainExpire(t *testing.T) {
	withRecords(t, func(f *fixture) {
		ids := f.openEverySecond(plain, plain, plain, item.Routing{Level: item.LevelPage, Explicit: true})
		answered, done, namedByRule := ids[0], ids[2], ids[3]
		f.comment(answered, "ann")
		f.snooze(done, item.Done, 0)
		f.comment(namedByRule, "ann")
		f.update(func(tx *store.Tx) error {
			return f.records.SetTopic(tx, records.Topic{Chat: mainChat, Owner: string(answered), ID: 5})
		})
		stored := func() []item.ID {
			f.sweep()
			return slices.DeleteFunc(slices.Clone(ids), func(id item.ID) bool { return f.load(id).ID == "" })
		}

		time.Sleep(29 * day)
		f.wantIDs("after 29 days", stored(), ids...)
		time.Sleep(2 * day)
		f.wantIDs("after 31 days", stored(), ids[1:]...)
		if topic, err := f.records.Topic(mainChat, string(answered)); err != nil || topic.ID != 0 {
			f.Errorf("its topic is still known as %+v: %v", topic, err)
		}
	})
}

func TestReceiptsLastEightDaysAndTheAuditLogAYear(t *testing.T) {
	withRecords(t, func(f *fixture) {
		it := f.load(f.open(1, plain)).Item
		const receipts = 1200 // more than one write sweeps
		markAll := func() (firsts int) {
			f.update(func(tx *store.Tx) error {
				for i := range receipts {
					first, err := f.records.MarkSeen(tx, fmt.Sprint("delivery ", i))
					if err != nil {
						return err
					}
					if first {
						firsts++
					}
				}
				return nil
			})
			return firsts
		}
		markAll()
		f.update(func(tx *store.Tx) error {
			return f.records.Audit(tx, it, item.Action{Button: item.Close, At: time.Now()}, item.Ending{Result: item.ResultDone})
		})
		for _, c := range []struct {
			wait             time.Duration
			forgotten, lines int
		}{
			{7 * day, 0, 1},
			{2 * day, receipts, 1},
			{357 * day, receipts, 0},
		} {
			time.Sleep(c.wait)
			f.sweep()
			log, err := f.records.AuditLog(records.All)
			f.check(err)
			if forgotten := markAll(); forgotten != c.forgotten || len(log) != c.lines {
				f.Errorf("%v later, %d receipts are forgotten and the log has %d lines", c.wait, forgotten, len(log))
			}
		}
	})
}

func TestDigestLinesLastFourWeeks(t *testing.T) {
	withRecords(t, func(f *fixture) {
		id := f.open(1, plain)
		f.comment(id, "ann")
		line := item.DigestLine{Person: "ann", Item: id, At: time.Now(), Verb: item.Commented, By: "bob"}
		f.update(func(tx *store.Tx) error { return f.records.AddDigestLines(tx, line) })
		kept := func() int {
			f.sweep()
			lines, err := f.records.DigestLines("ann", time.Time{})
			f.check(err)
			return len(lines)
		}

		time.Sleep(28*day - time.Hour)
		if n := kept(); n != 1 {
			f.Errorf("%d lines are kept an hour before the end, want 1", n)
		}
		time.Sleep(2 * time.Hour)
		if n := kept(); n != 0 || f.load(id).ID == "" {
			f.Errorf("%d lines are kept an hour after the end, want none, and their item still there", n)
		}
	})
}

func TestAQuietOpenThreadWithACardIsKeptForAYear(t *testing.T) {
	withRecords(t, func(f *fixture) {
		id := f.openEverySecond(plain)[0]
		f.update(func(tx *store.Tx) error {
			return f.records.Modify(tx, id, records.NoRender, func(rec *records.Record) { rec.Card.ID = 7 })
		})
		f.comment(id, "ann")
		isStoredAfter := func(d time.Duration) bool {
			time.Sleep(d)
			f.sweep()
			return f.load(id).ID == id
		}
		if !isStoredAfter(364*day) || isStoredAfter(2*day) {
			f.Error("it should be forgotten after 365 days, and no sooner")
		}
	})
}
