package migrate

import (
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// toFormat2 enters every item in the indexes that format 1 lacks.
func toFormat2(tx *store.Tx, r *records.Records) error {
	return r.RewriteItems(tx, func(*records.Record) error { return nil })
}
