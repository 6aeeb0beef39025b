package records

import (
	"github.com/pager/pager/records/store"
)

var namedValues = store.NewTable[string]("values")

// Value returns a named value, or "".
func (r *Records) Value(tx *store.Tx, name string) (string, error) {
	return Lookup(r, tx, namedValues, name)
}

// SetValue stores a named value.
func (r *Records) SetValue(tx *store.Tx, name, value string) error {
	return namedValues.Put(tx, name, value)
}
