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

// watchers holds a database's watchers by table. The slices are never changed
// in place, so they can be walked without the lock.
type watchers struct {
	mu      sync.Mutex
	byTable map[string][]watcher
}

type watcher struct {
	name string
	fn   any // a func(*Tx, Change[V]) error
}

// Watch has fn called after each write to the table in db, inside that write's
// transaction; its error is returned by the Put or Delete. It replaces an earlier
// watcher of the same name.
func (t *Table[V]) Watch(db *DB, name string, fn func(*Tx, Change[V]) error) {
	w := &db.watchers
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTable == nil {
		w.byTable = map[string][]watcher{}
	}
	others := slices.DeleteFunc(slices.Clone(w.byTable[t.name]), func(o watcher) bool { return o.name == name })
	w.byTable[t.name] = append(others, watcher{name, fn})
}

func (w *watchers) of(table string) []watcher {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.byTable[table]
}

// watchedValue returns a row's value if it has one and a watcher will want it.
func (t *Table[V]) watchedValue(tx *Tx, key string) (*V, error) {
	if len(tx.db.watchers.of(t.name)) == 0 {
		return nil, nil
	}
	v, err := t.Get(tx, key)
	if _, damaged := errors.AsType[*DamagedError](err); damaged || errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return &v, err
}

func (t *Table[V]) tell(tx *Tx, change Change[V]) error {
	if change.Old == nil && change.New == nil {
		return nil
	}
	for _, w := range tx.db.watchers.of(t.name) {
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
