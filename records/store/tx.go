package store

import (
	"errors"
	"iter"
	"slices"
)

var errTxEnded = errors.New("the transaction has ended: use a Tx only inside the function that got it")

// A Tx is a transaction, which the methods of tables and indexes take as their first
// argument. It sees its own writes. It is valid only inside the function that got it.
type Tx struct {
	db          *DB
	snapshot    Snapshot // nil once the function has ended
	overlay     *overlay // nil in View
	afterCommit []func()
	onRollback  []func()
}

// AfterCommit adds a hook that is called once the writes are durable. The goroutine that
// called Update calls the hooks before Update returns, in the order in which they were
// added. A hook may begin a transaction. In View, hooks are never called.
func (tx *Tx) AfterCommit(fn func()) { tx.afterCommit = append(tx.afterCommit, fn) }

// OnRollback adds a hook that is called if the writes are rolled back, because the
// function or its commit failed. The hook must not block or panic.
//
// Hooks are called in reverse order, before any other Update function runs. So they can
// restore variables that only Update functions use, and keep them in step with the database.
func (tx *Tx) OnRollback(fn func()) { tx.onRollback = append(tx.onRollback, fn) }

// Writable returns nil inside Update. Otherwise it returns the error that a write would get.
func (tx *Tx) Writable() error {
	switch {
	case tx.snapshot == nil:
		return errTxEnded
	case tx.overlay == nil:
		return ErrReadOnly
	}
	return nil
}

func (tx *Tx) end() {
	tx.snapshot = nil
	tx.overlay = nil
}

func (tx *Tx) callRollbackHooks() {
	for _, undo := range slices.Backward(tx.onRollback) {
		undo()
	}
	tx.onRollback = nil
}

// get returns a key's value from the overlay, or else from the snapshot.
func (tx *Tx) get(space, key string) ([]byte, error) {
	if tx.snapshot == nil {
		return nil, errTxEnded
	}
	pending := tx.overlay.first(space, Span{From: key, To: key + "\x00"})
	if pending == nil {
		return tx.snapshot.Get(space, key)
	}
	if pending.edit.value == nil {
		return nil, ErrNotFound
	}
	return pending.edit.value, nil
}

type keyValue struct {
	key   string
	value []byte
}

// scan iterates over a span of the snapshot, with the overlay's writes merged in. It
// looks at the overlay again for each key, so the caller may write during the loop.
func (tx *Tx) scan(space string, span Span) iter.Seq2[keyValue, error] {
	return func(yield func(keyValue, error) bool) {
		if tx.snapshot == nil {
			yield(keyValue{}, errTxEnded)
			return
		}
		cursor := tx.snapshot.Scan(space, span)
		storedKey, storedValue, err := cursor()
		for remaining, more := span, true; more; {
			if err != nil && !errors.Is(err, ErrNotFound) {
				yield(keyValue{}, err)
				return
			}
			hasStored := err == nil
			pending := tx.overlay.first(space, remaining)
			if pending == nil && !hasStored {
				return
			}

			// Take the key that comes first. For equal keys, the overlay wins.
			next := keyValue{key: storedKey, value: storedValue}
			if pending != nil {
				storedIsFirst := hasStored && span.before(storedKey, pending.key)
				if !storedIsFirst {
					next = keyValue{key: pending.key, value: pending.edit.value}
				}
			}
			deleted := next.value == nil
			if !deleted && !yield(next, nil) {
				return
			}
			if hasStored && next.key == storedKey {
				storedKey, storedValue, err = cursor()
			}
			remaining, more = remaining.after(next.key)
		}
	}
}
