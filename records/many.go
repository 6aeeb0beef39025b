package records

import (
	"slices"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// This file reads and changes many items at once.

// updatedAtOnce keeps each write short, so that no webhook waits long for it.
const updatedAtOnce = 200

// getAll returns the records of some items, without those that are missing or damaged.
func (r *Records) getAll(tx *store.Tx, ids []item.ID) ([]Record, error) {
	var recs []Record
	for _, id := range ids {
		rec, err := r.Get(tx, id)
		if err != nil {
			return nil, err
		}
		if rec.ID != "" {
			recs = append(recs, rec)
		}
	}
	return recs, nil
}

// loadIDs returns the items in a span of an index. It makes its own transaction.
func (r *Records) loadIDs(index *store.Index[Record], span store.Span) ([]item.ID, error) {
	return Read(r, func(tx *store.Tx) ([]item.ID, error) { return Keys[item.ID](index.Range(tx, span), All) })
}

// updateEach calls change with each item's record. It makes its own writes, each for a
// few items, and stops at the first that fails.
func (r *Records) updateEach(ids []item.ID, change func(*store.Tx, Record) error) error {
	for batch := range slices.Chunk(ids, updatedAtOnce) {
		err := r.Update(func(tx *store.Tx) error {
			for _, id := range batch {
				if err := r.ifFound(tx, id, func(rec Record) error { return change(tx, rec) }); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
