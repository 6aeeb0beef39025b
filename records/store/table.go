package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// maxValue bounds a value's JSON, far below what would fail a shared commit.
const maxValue = 256 << 20

// A Table describes rows of type V under string keys, which may hold any bytes.
// It has no state, so it can be a package-level variable. Values are stored as
// JSON: bytes that are not UTF-8 belong in a []byte field, not in a string.
type Table[V any] struct {
	name    string
	indexes []*Index[V]
}

// A Row is a key and its value.
type Row[V any] struct {
	Key   string
	Value V
}

// NewTable describes a table. It panics if a name is empty, is over 128 bytes or
// has a slash, or if an index is already in use or shares its name with another.
func NewTable[V any](name string, indexes ...*Index[V]) *Table[V] {
	checkName(name)
	t := &Table[V]{name: name, indexes: indexes}
	for i, ix := range indexes {
		checkName(ix.name)
		if ix.space != "" || slices.ContainsFunc(indexes[:i], func(o *Index[V]) bool { return o.name == ix.name }) {
			panic(fmt.Sprintf("store: index %q of table %q is used twice", ix.name, name))
		}
		ix.space = t.indexSpace(ix.name)
	}
	return t
}

func checkName(name string) {
	if name == "" || len(name) > maxName || strings.ContainsAny(name, "/\x00") {
		panic(fmt.Sprintf("store: the name %q must be short, not empty, and have no slash or zero byte", name))
	}
}

func (t *Table[V]) indexSpace(index string) string { return t.name + "/" + index }

// Get returns a key's value, ErrNotFound, or a *DamagedError.
func (t *Table[V]) Get(tx *Tx, key string) (V, error) {
	record, err := tx.get(t.name, key)
	if err != nil {
		var zero V
		return zero, t.readError(err)
	}
	return t.decode(key, record)
}

// Range walks the rows in span. A damaged row comes as its key with a
// *DamagedError, and the walk can go on; any other error ends it. The loop may
// write to the table, and will meet the rows that it puts ahead of itself.
func (t *Table[V]) Range(tx *Tx, span Span) iter.Seq2[Row[V], error] {
	return func(yield func(Row[V], error) bool) {
		for p, err := range tx.scan(t.name, span) {
			if err != nil {
				yield(Row[V]{}, t.readError(err))
				return
			}
			v, err := t.decode(p.key, p.value)
			if !yield(Row[V]{p.key, v}, err) {
				return
			}
		}
	}
}

// Put sets a key's value, also over a damaged record.
func (t *Table[V]) Put(tx *Tx, key string, v V) error { return t.change(tx, key, &v) }

// Delete removes a key, if it is there, also if its record is damaged.
func (t *Table[V]) Delete(tx *Tx, key string) error { return t.change(tx, key, nil) }

// Replace is Put for a caller that knows what the row holds: old, or nothing if
// old is nil. It saves reading the row. A wrong old leaves the indexes wrong.
func (t *Table[V]) Replace(tx *Tx, key string, old *V, v V) error {
	if err := t.write(tx, key, t.listings(old), &v, false); err != nil {
		return err
	}
	return t.tell(tx, Change[V]{key, old, &v})
}

func (t *Table[V]) change(tx *Tx, key string, v *V) error {
	stale, err := t.storedListings(tx, key)
	if err != nil {
		return err
	}
	old, err := t.watchedValue(tx, key)
	if err != nil {
		return err
	}
	if err := t.write(tx, key, stale, v, true); err != nil {
		return err
	}
	return t.tell(tx, Change[V]{key, old, v})
}

// write sets or deletes a row that has the stale listings. With relist it also
// writes the entries that seem unchanged, since Drop may have removed them.
func (t *Table[V]) write(tx *Tx, key string, stale []listing, v *V, relist bool) error {
	if err := tx.Writable(); err != nil {
		return err
	}
	fresh := t.listings(v)
	record, err := encode(key, fresh, v)
	if err != nil {
		return fmt.Errorf("write to table %s: %w", t.name, err)
	}
	tx.overlay.put(t.name, key, record)
	for _, l := range stale {
		if !slices.Contains(fresh, l) {
			tx.overlay.put(t.indexSpace(l.index), Entry{l.sort, key}.key(), nil)
		}
	}
	for _, l := range fresh {
		if relist || !slices.Contains(stale, l) {
			tx.overlay.put(t.indexSpace(l.index), Entry{l.sort, key}.key(), []byte{})
		}
	}
	return nil
}

func (t *Table[V]) listings(v *V) []listing {
	if v == nil {
		return nil
	}
	var listings []listing
	for _, ix := range t.indexes {
		if sort, ok := ix.sort(*v); ok {
			listings = append(listings, listing{ix.name, sort})
		}
	}
	return listings
}

// storedListings returns the index entries that a row has now.
func (t *Table[V]) storedListings(tx *Tx, key string) ([]listing, error) {
	if len(t.indexes) == 0 {
		return nil, nil
	}
	record, err := tx.get(t.name, key)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, t.readError(err)
	}
	if listings, _, err := decodeRecord(key, record); err == nil {
		return listings, nil
	}
	return t.searchListings(tx, key)
}

func (t *Table[V]) searchListings(tx *Tx, key string) ([]listing, error) {
	var listings []listing
	for _, ix := range t.indexes {
		if sort, err := ix.Search(tx, key); err == nil {
			listings = append(listings, listing{ix.name, sort})
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	return listings, nil
}

// encode returns the record of v, or nil for no v.
func encode[V any](key string, listings []listing, v *V) ([]byte, error) {
	if v == nil {
		return nil, nil
	}
	if len(key) > MaxKey {
		return nil, fmt.Errorf("the key has %d bytes, over the limit of %d", len(key), MaxKey)
	}
	for _, l := range listings {
		if size := len(l.sort) + max(strings.Count(l.sort, "\x00")-maxZeros, 0); size > MaxKey {
			return nil, fmt.Errorf("the sort string for index %s takes %d bytes, over the limit of %d", l.index, size, MaxKey)
		}
	}
	value, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	if len(value) > maxValue {
		return nil, fmt.Errorf("the value has %d bytes, over the limit of %d", len(value), maxValue)
	}
	return encodeRecord(key, listings, value), nil
}

func (t *Table[V]) decode(key string, record []byte) (V, error) {
	var v, zero V
	_, value, err := decodeRecord(key, record)
	if err == nil {
		err = json.Unmarshal(value, &v)
	}
	if err != nil {
		return zero, &DamagedError{Table: t.name, Key: key, Err: err}
	}
	return v, nil
}

func (t *Table[V]) readError(err error) error {
	if errors.Is(err, ErrNotFound) {
		return ErrNotFound
	}
	return fmt.Errorf("read table %s: %w", t.name, err)
}
