package records_test

import (
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

var summaryID = item.NewStorm(0).ID

func (f *fixture) fold(ids ...item.ID) {
	f.Helper()
	f.update(func(tx *store.Tx) error { return f.records.Fold(tx, ids...) })
}

// foldedItems returns the items of the summary's first group.
func (f *fixture) foldedItems() (ids []item.ID) {
	f.Helper()
	storm := *f.load(summaryID).Storm
	f.update(func(tx *store.Tx) (err error) {
		ids, err = f.records.FoldedItems(tx, storm, storm.Groups[0].Key(), records.All)
		return err
	})
	return ids
}

func TestOnlyItemsThatWaitForAFirstCardAreFoldedAndTheyStayListed(t *testing.T) {
	withRecords(t, func(f *fixture) {
		ids := f.openEverySecond(urgent, plain, plain, silent)
		alarm, shown := ids[0], ids[1]
		f.render(f.load(shown))
		f.fold(ids...)

		f.wantIDs("folded", f.foldedItems(), ids[2:]...)
		f.wantIDs("pending", f.pending(anyLane), alarm, summaryID)
		f.wantIDs("the inbox", f.inbox(0, 10), ids...)
		if group := f.load(summaryID).Storm.Groups[0]; group.Count != 2 || group.Silent != 1 {
			f.Errorf("the summary has %+v", group)
		}
	})
}

func TestWhatTakesAnItemOutOfItsSummary(t *testing.T) {
	changed := func(change func(*records.Record)) func(*fixture, item.ID) {
		return func(f *fixture, id item.ID) { f.modify(id, records.PriorityEdit, change) }
	}
	for name, c := range map[string]struct {
		change   func(*fixture, item.ID)
		folded   int
		getsCard bool
	}{
		"no news":        {change: changed(func(*records.Record) {}), folded: 1},
		"an answer":      {change: func(f *fixture, id item.ID) { f.comment(id, "ann") }},
		"a comment":      {change: func(f *fixture, id item.ID) { f.comment(id, "visitor") }, getsCard: true},
		"a request":      {change: changed(func(rec *records.Record) { rec.Card.Requested = true }), getsCard: true},
		"an urgent rule": {change: changed(func(rec *records.Record) { rec.Routing = urgent }), getsCard: true},
	} {
		t.Run(name, func(t *testing.T) {
			withRecords(t, func(f *fixture) {
				id := f.open(1, plain)
				f.fold(id)
				c.change(f, id)
				folded := f.load(summaryID).Storm.Total()
				getsCard := slices.Contains(f.pending(anyLane), id)
				if folded != c.folded || getsCard != c.getsCard {
					f.Errorf("the summary counts %d, and it gets a card: %t", folded, getsCard)
				}
			})
		})
	}
}

func TestIgnoreOnASummaryCoversOnlyWhatWasInIt(t *testing.T) {
	withRecords(t, func(f *fixture) {
		f.fold(f.open(1, plain))
		f.snooze(summaryID, item.Ignore, 0)
		f.fold(f.open(2, silent))
		if status := f.load(summaryID).Status(time.Now()); status != item.StatusIgnored {
			f.Errorf("after a silent item it is %s", status)
		}
		f.fold(f.open(3, plain))
		if status := f.load(summaryID).Status(time.Now()); status != item.StatusOpen {
			f.Errorf("after an item that would sound it is %s", status)
		}
	})
}
