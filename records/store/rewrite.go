package store

import (
	"bytes"
	"fmt"
)

// Rewrite calls change for each row and stores the result. It also adds each row to the
// indexes that are newer than the row. change must modify only v, and must not put or
// delete that row itself.
//
// Rewrite is meant for migrations: it calls no watchers, and skips damaged rows. A row
// that has not changed is not written, and so takes no memory until the commit.
func (t *Table[V]) Rewrite(tx *Tx, change func(key string, v *V) error) error {
	for row, err := range tx.scan(t.name, Span{}) {
		if err != nil {
			return t.readError(err)
		}
		if err := t.rewriteRow(tx, row.key, row.value, change); err != nil {
			return fmt.Errorf("rewrite %q in table %s: %w", row.key, t.name, err)
		}
	}
	return nil
}

func (t *Table[V]) rewriteRow(tx *Tx, key string, stored []byte, change func(string, *V) error) error {
	v, decodeErr := t.decode(key, stored)
	if decodeErr != nil {
		return nil //nolint:nilerr // whoever reads the row next reports it
	}
	if err := change(key, &v); err != nil {
		return err
	}
	record, err := encodeRow(key, t.indexEntries(&v), &v)
	if err != nil || bytes.Equal(record, stored) {
		return err
	}
	oldEntries, _, err := decodeRecord(key, stored)
	if err != nil {
		return err
	}
	return t.write(tx, key, oldEntries, &v, changedEntries)
}
