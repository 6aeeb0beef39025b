package records

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/pager/pager/records/store"
)

var byExpiry = store.NewIndex("expiry", func(rec Record) (string, bool) {
	return store.TimeKey(rec.Expires), !rec.Expires.IsZero()
})

// sweptAtOnce keeps each write short, so that no webhook waits for a sweep.
const sweptAtOnce = 500

// A sweeper finds one table's expired keys, and deletes a key.
type sweeper struct {
	expired func(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error]
	remove  func(tx *store.Tx, key string) error
}

func before(t time.Time) store.Span { return store.Span{To: store.TimeKey(t)} }

var sweepers = map[string]sweeper{
	"items": {func(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error] {
		return byExpiry.Range(tx, before(now))
	}, removeItem},
	"receipts": {func(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error] {
		return receiptsByAge.Range(tx, before(now.Add(-keptReceipts)))
	}, receipts.Delete},
	"audit": {func(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error] {
		return entries(audit.Range(tx, before(now.Add(-keptAudit))))
	}, audit.Delete},
}

// entries gives the keys of rows, damaged ones included.
func entries[V any](rows iter.Seq2[store.Row[V], error]) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for row, err := range rows {
			if _, damaged := errors.AsType[*store.DamagedError](err); damaged {
				err = nil
			}
			if !yield(store.Entry{Key: row.Key}, err) {
				return
			}
		}
	}
}

func removeItem(tx *store.Tx, id string) error {
	own, err := Keys[string](entries(topics.Range(tx, store.Prefix(id+" "))), All)
	for _, key := range own {
		err = errors.Join(err, topics.Delete(tx, key))
	}
	rec, _ := items.Get(tx, id) // a damaged one goes all the same
	for _, key := range rec.unsettledKeys() {
		err = errors.Join(err, unsettled.Delete(tx, key))
	}
	return errors.Join(err, items.Delete(tx, id))
}

// ExpiredTables names the tables that have something for [Records.Sweep].
func (r *Records) ExpiredTables(now time.Time) ([]string, error) {
	return Read(r, func(tx *store.Tx) (tables []string, err error) {
		for _, table := range slices.Sorted(maps.Keys(sweepers)) {
			first, err := Keys[string](sweepers[table].expired(tx, now), 1)
			if err != nil {
				return nil, err
			}
			if len(first) > 0 {
				tables = append(tables, table)
			}
		}
		return tables, nil
	})
}

// Sweep deletes a table's expired records. If ctx's deadline comes near first,
// it leaves the rest for next time.
func (r *Records) Sweep(ctx context.Context, table string) error {
	b := sweepers[table]
	deadline, limited := ctx.Deadline()
	for more := true; more && ctx.Err() == nil && (!limited || time.Until(deadline) > 5*time.Second); {
		err := r.Update(func(tx *store.Tx) error {
			expired, err := Keys[string](b.expired(tx, time.Now()), sweptAtOnce)
			for _, key := range expired {
				err = errors.Join(err, b.remove(tx, key))
			}
			more = len(expired) == sweptAtOnce
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
