package records

import (
	"time"

	"github.com/pager/pager/records/store"
)

// A receipt notes that something has arrived, so that it has no effect if it arrives again.

// keptReceipts outlasts the week for which GitHub Enterprise can redeliver.
const keptReceipts = 8 * 24 * time.Hour

var (
	receiptsByAge = store.NewIndex("age", func(at time.Time) (string, bool) { return store.TimeKey(at), true })
	receipts      = store.NewTable("receipts", receiptsByAge)
)

// WasSeen reports whether a webhook or an update with this key has been stored.
func (r *Records) WasSeen(tx *store.Tx, key string) (bool, error) {
	at, err := Lookup(r, tx, receipts, key)
	return !at.IsZero(), err
}

// MarkSeen notes a webhook or an update, and reports whether it is the first with
// its key. Call it in the write that stores the effect.
func (r *Records) MarkSeen(tx *store.Tx, key string) (first bool, err error) {
	seen, err := r.WasSeen(tx, key)
	if err != nil || seen {
		return false, err
	}
	return true, receipts.Put(tx, key, time.Now().UTC())
}
