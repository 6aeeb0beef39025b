package records

import (
	"errors"
	"iter"

	"github.com/pager/pager/records/store"
)

// This file has the helpers for reading any table, also those of other packages.

// All is a limit that lets everything through.
const All = -1

// Read calls fn on a snapshot of the records, and returns its result.
func Read[V any](r *Records, fn func(*store.Tx) (V, error)) (v V, err error) {
	err = r.View(func(tx *store.Tx) error {
		v, err = fn(tx)
		return err
	})
	return v, err
}

// Lookup returns a row, or the zero value if it is missing or damaged. It is for
// the tables whose rows can be learned again.
func Lookup[V any](r *Records, tx *store.Tx, table *store.Table[V], key string) (V, error) {
	v, err := table.Get(tx, key)
	if errors.Is(err, store.ErrNotFound) || r.noteDamage(err) {
		var zero V
		return zero, nil
	}
	return v, err
}

// Keys collects the keys of up to limit entries of an index.
func Keys[K ~string](entries iter.Seq2[store.Entry, error], limit int) ([]K, error) {
	var keys []K
	for entry, err := range entries {
		if err != nil {
			return nil, err
		}
		if len(keys) == limit {
			break
		}
		keys = append(keys, K(entry.Key))
	}
	return keys, nil
}

// RowKeys is [Keys] for the rows of a table. It includes damaged rows.
func RowKeys[V any](rows iter.Seq2[store.Row[V], error], limit int) ([]string, error) {
	return Keys[string](asEntries(rows), limit)
}

// values collects the values of up to limit rows, and skips damaged ones.
func values[V any](r *Records, rows iter.Seq2[store.Row[V], error], limit int) ([]V, error) {
	var all []V
	for row, err := range rows {
		if r.noteDamage(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if len(all) == limit {
			break
		}
		all = append(all, row.Value)
	}
	return all, nil
}

// firstEntry returns the first of some entries. Its Key is "" if there is none.
func firstEntry(entries iter.Seq2[store.Entry, error]) (store.Entry, error) {
	for entry, err := range entries {
		return entry, err
	}
	return store.Entry{}, nil
}

// asEntries turns a table's rows into entries for [Keys]. It includes damaged rows.
func asEntries[V any](rows iter.Seq2[store.Row[V], error]) iter.Seq2[store.Entry, error] {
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
