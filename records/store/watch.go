package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// A Change is one write to a table. Old is nil for a row that was not there or
// was damaged, and New is nil for a deletion.
type Change[V any] struct {
	Key      string
	Old, New *V
}

// watchers holds a database's watchers by table. The slices are never changed in place,
// so they can be iterated without the lock.
type watchers struct {
	mu      sync.Mutex
	byTable map[string][]watcher
}

type watcher struct {
	name string
	fn   any // a func(*Tx, Change[V]) error
}

// Watch makes db call fn after each write to the table, inside the same transaction. If
// fn returns an error, the Put or Delete returns it. fn replaces any earlier watcher of
// the table that has the same name.
func (t *Table[V]) Watch(db *DB, name string, fn func(*Tx, Change[V]) error) {
	w := &db.watchers
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTable == nil {
		w.byTable = map[string][]watcher{}
	}
	others := slices.DeleteFunc(slices.Clone(w.byTable[t.name]), func(o watcher) bool { return o.name == name })
	w.byTable[t.name] = append(others, watcher{name: name, fn: fn})
}

func (w *watchers) forTable(table string) []watcher {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.byTable[table]
}

// oldValueForWatchers returns the value for Change.Old. If the table has no watchers, it
// returns nil without reading the row.
func (t *Table[V]) oldValueForWatchers(tx *Tx, key string) (*V, error) {
	if len(tx.db.watchers.forTable(t.name)) == 0 {
		return nil, nil
	}
	v, err := t.Get(tx, key)
	_, damaged := errors.AsType[*DamagedError](err)
	if damaged || errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return &v, err
}

func (t *Table[V]) notifyWatchers(tx *Tx, change Change[V]) error {
	if change.Old == nil && change.New == nil {
		return nil
	}
	for _, w := range tx.db.watchers.forTable(t.name) {
		fn, ok := w.fn.(func(*Tx, Change[V]) error)
		if !ok {
			return fmt.Errorf("table %s is watched by %s with another row type", t.name, w.name)
		}
		if err := fn(tx, change); err != nil {
			return err
		}
	}
	return nil
}
