package records

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// This file deletes what has expired.

var byExpiry = store.NewIndex("expiry", func(rec Record) (string, bool) {
	return store.TimeKey(rec.Expires), !rec.Expires.IsZero()
})

const (
	// sweptAtOnce keeps each write short, so that no webhook waits long for a sweep.
	sweptAtOnce = 500
	// sweepMargin is how long before its deadline a sweep begins no further write.
	sweepMargin = 5 * time.Second
)

// A sweeper finds one table's expired keys, and deletes a key.
type sweeper struct {
	expired func(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error]
	remove  func(tx *store.Tx, key string) error
}

// sweepers has a sweeper for each table whose rows expire.
var sweepers = map[string]sweeper{
	"items":    {expired: expiredItems, remove: removeItem},
	"receipts": {expired: expiredReceipts, remove: receipts.Delete},
	"digest":   {expired: expiredDigestLines, remove: digestLines.Delete},
	"audit":    {expired: expiredAudit, remove: audit.Delete},

	"sent lists":         {expired: expiredSentLists, remove: sentLists.Delete},
	"permissions":        {expired: expiredPermissions, remove: permissions.Delete},
	"permission queries": {expired: expiredQueries, remove: permissionQueries.Delete},
}

func before(t time.Time) store.Span { return store.Span{To: store.TimeKey(t)} }

func expiredItems(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error] {
	return byExpiry.Range(tx, before(now))
}

func expiredReceipts(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error] {
	return receiptsByAge.Range(tx, before(now.Add(-keptReceipts)))
}

func expiredAudit(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error] {
	return asEntries(audit.Range(tx, before(now.Add(-keptAudit))))
}

// removeItem deletes an item's record, and its rows in other tables.
func removeItem(tx *store.Tx, id string) error {
	topicKeys, err := Keys[string](asEntries(topics.Range(tx, ownedBy(id))), All)
	if err != nil {
		return err
	}
	for _, key := range topicKeys {
		if err := topics.Delete(tx, key); err != nil {
			return err
		}
	}
	rec, _ := items.Get(tx, id) // a record that cannot be read is deleted all the same
	for _, key := range rec.unsettledKeys() {
		if err := unsettled.Delete(tx, key); err != nil {
			return err
		}
	}
	if err := noteListingChange(tx, item.ID(id)); err != nil {
		return err
	}
	return items.Delete(tx, id)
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

// Sweep deletes the expired rows of one of [Records.ExpiredTables]. If ctx ends or its
// deadline comes near, it leaves the rest for next time.
func (r *Records) Sweep(ctx context.Context, table string) error {
	for hasTimeToSweep(ctx) {
		removed, err := r.sweepBatch(sweepers[table])
		if err != nil || removed < sweptAtOnce {
			return err
		}
	}
	return nil
}

func hasTimeToSweep(ctx context.Context) bool {
	if deadline, limited := ctx.Deadline(); limited && time.Until(deadline) <= sweepMargin {
		return false
	}
	return ctx.Err() == nil
}

func (r *Records) sweepBatch(s sweeper) (removed int, err error) {
	err = r.Update(func(tx *store.Tx) error {
		keys, err := Keys[string](s.expired(tx, time.Now()), sweptAtOnce)
		if err != nil {
			return err
		}
		for _, key := range keys {
			if err := s.remove(tx, key); err != nil {
				return err
			}
		}
		removed = len(keys)
		return nil
	})
	return removed, err
}
