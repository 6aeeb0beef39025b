package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// maxValueBytes limits a value's JSON. It is far below the limits of the backends, so
// that one large value cannot fail a shared commit.
const maxValueBytes = 256 << 20

// A Table describes rows of type V under string keys, which may hold any bytes. It has no
// state, so it can be a package-level variable.
//
// Values are stored as JSON, so put bytes that are not UTF-8 in a []byte field and not in
// a string.
type Table[V any] struct {
	name    string
	indexes []*Index[V]
}

// An Encoder is a type of row that makes its own JSON. Unlike with a json.Marshaler, the
// result is not checked. Checking a megabyte would hold up all writers for several milliseconds.
type Encoder interface {
	EncodeJSON() ([]byte, error)
}

// A Row is a key and its value.
type Row[V any] struct {
	Key   string
	Value V
}

// NewTable describes a table. It panics if the name of the table or of an index is empty,
// is over 128 bytes, or has a slash or a zero byte. It also panics if an index already
// belongs to a table, or if two of the indexes have the same name.
func NewTable[V any](name string, indexes ...*Index[V]) *Table[V] {
	checkName(name)
	t := &Table[V]{name: name, indexes: indexes}
	for i, ix := range indexes {
		checkName(ix.name)
		hasTable := ix.space != ""
		nameTaken := slices.ContainsFunc(indexes[:i], func(other *Index[V]) bool { return other.name == ix.name })
		if hasTable || nameTaken {
			panic(fmt.Sprintf("store: index %q of table %q is used twice", ix.name, name))
		}
		ix.space = t.indexSpace(ix.name)
	}
	return t
}

func checkName(name string) {
	if name == "" || len(name) > maxNameBytes || strings.ContainsAny(name, "/\x00") {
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

// Range iterates over the rows in span. For a damaged row it yields the key and a
// *DamagedError, and the loop can continue. Any other error ends the iteration.
//
// The loop may write to the table. If it puts a row ahead of its position, it will see
// that row.
func (t *Table[V]) Range(tx *Tx, span Span) iter.Seq2[Row[V], error] {
	return func(yield func(Row[V], error) bool) {
		for kv, err := range tx.scan(t.name, span) {
			if err != nil {
				yield(Row[V]{}, t.readError(err))
				return
			}
			v, err := t.decode(kv.key, kv.value)
			if !yield(Row[V]{Key: kv.key, Value: v}, err) {
				return
			}
		}
	}
}

// Put sets a key's value. It also overwrites a damaged record.
func (t *Table[V]) Put(tx *Tx, key string, v V) error { return t.putOrDelete(tx, key, &v) }

// Delete removes a key if it exists, even if its record is damaged.
func (t *Table[V]) Delete(tx *Tx, key string) error { return t.putOrDelete(tx, key, nil) }

// Replace is Put for a caller that knows the row's current value, and saves reading it.
// old is that value, or nil if the row does not exist. If old is wrong, the indexes
// will be wrong too.
func (t *Table[V]) Replace(tx *Tx, key string, old *V, v V) error {
	if err := t.write(tx, key, t.indexEntries(old), &v, changedEntries); err != nil {
		return err
	}
	return t.notifyWatchers(tx, Change[V]{Key: key, Old: old, New: &v})
}

// Unindex removes a row's entries from all indexes of the table, and leaves the row
// itself. It returns the sort key that the row had in each index that listed it.
//
// It is meant for a damaged row. It does not read the row, but searches each index from
// the start. The next Put of the row adds its entries again.
func (t *Table[V]) Unindex(tx *Tx, key string) (map[*Index[V]]string, error) {
	if err := tx.Writable(); err != nil {
		return nil, err
	}
	sortKeys, err := t.searchIndexes(tx, key)
	if err != nil {
		return nil, err
	}
	for ix, sortKey := range sortKeys {
		if err := ix.Drop(tx, Entry{Sort: sortKey, Key: key}); err != nil {
			return nil, err
		}
	}
	return sortKeys, nil
}

// searchIndexes returns a row's sort key in each index that lists it.
func (t *Table[V]) searchIndexes(tx *Tx, key string) (map[*Index[V]]string, error) {
	sortKeys := map[*Index[V]]string{}
	for _, ix := range t.indexes {
		sortKey, err := ix.Search(tx, key)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		sortKeys[ix] = sortKey
	}
	return sortKeys, nil
}

// putOrDelete sets a row, or deletes it if v is nil.
func (t *Table[V]) putOrDelete(tx *Tx, key string, v *V) error {
	oldEntries, err := t.storedIndexEntries(tx, key)
	if err != nil {
		return err
	}
	old, err := t.oldValueForWatchers(tx, key)
	if err != nil {
		return err
	}
	if err := t.write(tx, key, oldEntries, v, allEntries); err != nil {
		return err
	}
	return t.notifyWatchers(tx, Change[V]{Key: key, Old: old, New: v})
}

// An indexWrite says which of a row's index entries are written with the row.
type indexWrite int

const (
	changedEntries indexWrite = iota
	allEntries                // also restores entries that Drop or Unindex removed
)

// write sets a row, or deletes it if v is nil, and replaces its old index entries.
func (t *Table[V]) write(tx *Tx, key string, oldEntries []indexEntry, v *V, mode indexWrite) error {
	if err := tx.Writable(); err != nil {
		return err
	}
	newEntries := t.indexEntries(v)
	record, err := encodeRow(key, newEntries, v)
	if err != nil {
		return fmt.Errorf("write to table %s: %w", t.name, err)
	}
	tx.overlay.put(t.name, key, record)
	for _, e := range oldEntries {
		if !slices.Contains(newEntries, e) {
			tx.overlay.put(t.indexSpace(e.index), entryKey(e.sortKey, key), nil)
		}
	}
	for _, e := range newEntries {
		if mode == allEntries || !slices.Contains(oldEntries, e) {
			tx.overlay.put(t.indexSpace(e.index), entryKey(e.sortKey, key), []byte{})
		}
	}
	return nil
}

// indexEntries returns the index entries that a value should have. A nil v has none.
func (t *Table[V]) indexEntries(v *V) []indexEntry {
	if v == nil {
		return nil
	}
	var entries []indexEntry
	for _, ix := range t.indexes {
		if sortKey, ok := ix.sortKey(*v); ok {
			entries = append(entries, indexEntry{index: ix.name, sortKey: sortKey})
		}
	}
	return entries
}

// storedIndexEntries returns the index entries that a row has now.
func (t *Table[V]) storedIndexEntries(tx *Tx, key string) ([]indexEntry, error) {
	if len(t.indexes) == 0 {
		return nil, nil
	}
	record, err := tx.get(t.name, key)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, t.readError(err)
	}
	if entries, _, err := decodeRecord(key, record); err == nil {
		return entries, nil
	}

	// The record is damaged, so only the indexes themselves can tell.
	sortKeys, err := t.searchIndexes(tx, key)
	if err != nil {
		return nil, err
	}
	var entries []indexEntry
	for ix, sortKey := range sortKeys {
		entries = append(entries, indexEntry{index: ix.name, sortKey: sortKey})
	}
	return entries, nil
}

// encodeRow checks a row against the size limits, and returns its record. For a nil v
// it returns nil.
func encodeRow[V any](key string, entries []indexEntry, v *V) ([]byte, error) {
	if v == nil {
		return nil, nil
	}
	if len(key) > MaxKey {
		return nil, fmt.Errorf("the key has %d bytes, over the limit of %d", len(key), MaxKey)
	}
	for _, e := range entries {
		extraZeros := max(strings.Count(e.sortKey, "\x00")-freeZeroBytes, 0)
		if size := len(e.sortKey) + extraZeros; size > MaxKey {
			return nil, fmt.Errorf("the sort key for index %s takes %d bytes, over the limit of %d", e.index, size, MaxKey)
		}
	}
	value, err := encodeValue(v)
	if err != nil {
		return nil, err
	}
	if len(value) > maxValueBytes {
		return nil, fmt.Errorf("the value has %d bytes, over the limit of %d", len(value), maxValueBytes)
	}
	return encodeRecord(key, entries, value), nil
}

func encodeValue[V any](v *V) ([]byte, error) {
	if encoder, ok := any(v).(Encoder); ok {
		return encoder.EncodeJSON()
	}
	return json.Marshal(v)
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
