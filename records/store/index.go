package store

import (
	"fmt"
	"iter"
	"strings"
)

// An Index orders some of a table's rows by a sort key, which is a string made from the
// row's value. Put and Delete keep it up to date.
//
// A row that was written before the index was added is missing from it, until the row is
// put again or [Table.Rewrite] is called.
type Index[V any] struct {
	name    string
	sortKey func(V) (string, bool)
	space   string // set by NewTable
}

// An Entry is a row's place in an index: its sort key, and the row's own key.
type Entry struct{ Sort, Key string }

// NewIndex describes an index, which must be given to exactly one NewTable. sort returns
// a value's sort key, or false to leave the row out of the index. Rows with equal sort
// keys are ordered by their own keys.
func NewIndex[V any](name string, sort func(V) (string, bool)) *Index[V] {
	return &Index[V]{name: name, sortKey: sort}
}

// Range iterates over the entries whose sort keys are in span, without reading their
// rows. The loop may write to the table. An error ends the iteration.
func (ix *Index[V]) Range(tx *Tx, span Span) iter.Seq2[Entry, error] {
	span.From = escape(span.From)
	span.To = escape(span.To)
	return func(yield func(Entry, error) bool) {
		if ix.space == "" {
			yield(Entry{}, fmt.Errorf("index %s has no table: give it to NewTable", ix.name))
			return
		}
		for kv, err := range tx.scan(ix.space, span) {
			if err != nil {
				yield(Entry{}, fmt.Errorf("read index %s: %w", ix.space, err))
				return
			}
			sortKey, key, _ := strings.Cut(kv.key, sortKeyEnd)
			if !yield(Entry{Sort: unescape(sortKey), Key: key}, nil) {
				return
			}
		}
	}
}

// Drop removes an entry whose row is damaged or gone.
func (ix *Index[V]) Drop(tx *Tx, e Entry) error {
	if err := tx.Writable(); err != nil {
		return err
	}
	tx.overlay.put(ix.space, entryKey(e.Sort, e.Key), nil)
	return nil
}

// Search returns a row's sort key, or ErrNotFound. It may read the whole index, so use it
// only to learn something about a row that is too damaged to read.
func (ix *Index[V]) Search(tx *Tx, key string) (string, error) {
	for e, err := range ix.Range(tx, Span{}) {
		if err != nil || e.Key == key {
			return e.Sort, err
		}
	}
	return "", ErrNotFound
}

// sortKeyEnd separates the sort key from the row's key in an entry's stored key. It sorts
// before everything that can follow in an escaped sort key, so entries are ordered by
// sort key first.
const sortKeyEnd = "\x00\x01"

// entryKey returns the key under which an entry is stored in its index's space.
func entryKey(sortKey, rowKey string) string { return escape(sortKey) + sortKeyEnd + rowKey }

// escape makes sure that a sort key does not contain sortKeyEnd.
func escape(sortKey string) string   { return strings.ReplaceAll(sortKey, "\x00", "\x00\xff") }
func unescape(sortKey string) string { return strings.ReplaceAll(sortKey, "\x00\xff", "\x00") }
