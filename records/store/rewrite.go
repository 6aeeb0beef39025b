package store

import (
	"bytes"
	"fmt"
)

// Rewrite stores what change makes of each row, and enters the row in indexes that
// were added since it was written. It is for a migration: it calls no watcher, and
// leaves damaged rows as they are. change must not write to the row that it is given.
//
// A row that comes out as it was costs no write, and so no memory until the commit.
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
	v, damage := t.decode(key, stored)
	if damage != nil {
		return nil //nolint:nilerr // whoever reads the row next reports it
	}
	if err := change(key, &v); err != nil {
		return err
	}
	record, err := encode(key, t.listings(&v), &v)
	if err != nil || bytes.Equal(record, stored) {
		return err
	}
	stale, _, err := decodeRecord(key, stored)
	if err != nil {
		return err
	}
	return t.write(tx, key, stale, &v, false)
}
