package store

import (
	"fmt"
	"iter"
	"strings"
)

// An Index orders some of a table's rows by a string made from their values.
// Put and Delete keep it. Rows written before it was added are not in it until
// they are put again, or [Table.Rewrite] has been through them.
type Index[V any] struct {
	name  string
	sort  func(V) (string, bool)
	space string // set by NewTable
}

// An Entry is a row's place in an index.
type Entry struct{ Sort, Key string }

// NewIndex describes an index, to be given to exactly one NewTable. sort returns
// a value's sort string, or false to leave it out. Equal strings order by key.
func NewIndex[V any](name string, sort func(V) (string, bool)) *Index[V] {
	return &Index[V]{name: name, sort: sort}
}

// Range walks the entries whose sort strings are in span, and decodes no row.
// The loop may write to the table. An error ends the walk.
func (ix *Index[V]) Range(tx *Tx, span Span) iter.Seq2[Entry, error] {
	span.From, span.To = escape(span.From), escape(span.To)
	return func(yield func(Entry, error) bool) {
		if ix.space == "" {
			yield(Entry{}, fmt.Errorf("index %s has no table: give it to NewTable", ix.name))
			return
		}
		for p, err := range tx.scan(ix.space, span) {
			if err != nil {
				yield(Entry{}, fmt.Errorf("read index %s: %w", ix.space, err))
				return
			}
			sort, key, _ := strings.Cut(p.key, sortEnd)
			if !yield(Entry{unescape(sort), key}, nil) {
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
	tx.overlay.put(ix.space, e.key(), nil)
	return nil
}

// Search returns a row's sort string, or ErrNotFound. It walks the whole index:
// it is for learning something of a row that is too damaged to say.
func (ix *Index[V]) Search(tx *Tx, key string) (string, error) {
	for e, err := range ix.Range(tx, Span{}) {
		if err != nil || e.Key == key {
			return e.Sort, err
		}
	}
	return "", ErrNotFound
}

func (e Entry) key() string { return escape(e.Sort) + sortEnd + e.Key }
