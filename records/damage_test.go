package records_test

import (
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

func TestADamagedRecordCostsOnlyItselfAndIsReportedOnce(t *testing.T) {
	withRecords(t, func(f *fixture) {
		ids := f.openEverySecond(plain, plain)
		damaged, healthy := ids[0], ids[1]
		// This table has no indexes, so the item's entries stay behind, as after real damage.
		f.update(func(tx *store.Tx) error {
			return store.NewTable[string]("items").Put(tx, string(damaged), "not a record")
		})
		f.wantIDs("the inbox", f.inbox(0, 10), healthy)
		f.wantIDs("pending before it is loaded", f.pending(anyLane), damaged, healthy)

		if rec := f.load(damaged); !rec.Damaged || rec.ID != "" {
			f.Errorf("it loads as %+v", rec)
		}
		trouble := item.TroubleSignal("", item.RunFailure{}).ID()
		f.wantIDs("pending", f.pending(anyLane), trouble, healthy)

		f.render(f.load(trouble))
		time.Sleep(time.Minute)
		f.load(damaged)
		f.wantIDs("pending after a second load", f.pending(anyLane), healthy)
		if count := f.records.DamagedCount(); count != 1 {
			f.Errorf("%d records count as damaged", count)
		}

		f.open(1, plain)
		f.wantIDs("pending once it is replaced", f.pending(anyLane), healthy, damaged)
	})
}
