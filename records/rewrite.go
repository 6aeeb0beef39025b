package records

import "github.com/pager/pager/records/store"

// RewriteItems stores what change makes of each item's record, and enters it in
// indexes that were added since it was written. It is for a migration: unlike
// [Records.Save] it derives nothing, and adds no pending render. Damaged
// records stay as they are. change must not save the record that it is given.
func (r *Records) RewriteItems(tx *store.Tx, change func(*Record) error) error {
	return items.Rewrite(tx, func(_ string, rec *Record) error { return change(rec) })
}
