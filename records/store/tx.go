package store

import (
	"errors"
	"iter"
	"slices"
)

var errTxEnded = errors.New("the transaction has ended: use a Tx only inside the function that got it")

// A Tx is a transaction, which tables and indexes take as their first argument.
// It is valid only inside the function that got it, and reads its own writes.
type Tx struct {
	db          *DB
	snapshot    Snapshot // nil once the function has ended
	overlay     *overlay // nil in View
	afterCommit []func()
	onRollback  []func()
}

// AfterCommit has fn called once the writes are durable, by the goroutine that
// called Update and before that returns. Hooks run in the order they were added,
// and may begin transactions. In View they never run.
func (tx *Tx) AfterCommit(fn func()) { tx.afterCommit = append(tx.afterCommit, fn) }

// OnRollback has fn called if the writes are dropped, because the function or
// its commit failed. Hooks run last first, before any other Update function, so
// memory that only Update functions touch can be kept in step with the database.
// fn must not wait or panic.
func (tx *Tx) OnRollback(fn func()) { tx.onRollback = append(tx.onRollback, fn) }

// Writable returns nil inside Update, and otherwise why a write would fail.
func (tx *Tx) Writable() error {
	switch {
	case tx.snapshot == nil:
		return errTxEnded
	case tx.overlay == nil:
		return ErrReadOnly
	}
	return nil
}

func (tx *Tx) end() { tx.snapshot, tx.overlay = nil, nil }

func (tx *Tx) rollBack() {
	for _, undo := range slices.Backward(tx.onRollback) {
		undo()
	}
	tx.onRollback = nil
}

func (tx *Tx) get(space, key string) ([]byte, error) {
	if tx.snapshot == nil {
		return nil, errTxEnded
	}
	switch n := tx.overlay.first(space, Span{From: key, To: key + "\x00"}); {
	case n == nil:
		return tx.snapshot.Get(space, key)
	case n.value == nil:
		return nil, ErrNotFound
	default:
		return n.value, nil
	}
}

type pair struct {
	key   string
	value []byte
}

// scan merges the overlay into the snapshot. It asks the overlay afresh at each
// key, so the caller may write as it goes.
func (tx *Tx) scan(space string, span Span) iter.Seq2[pair, error] {
	return func(yield func(pair, error) bool) {
		if tx.snapshot == nil {
			yield(pair{}, errTxEnded)
			return
		}
		next := tx.snapshot.Scan(space, span)
		key, value, err := next()
		for rest, more := span, true; more; {
			stored := err == nil
			if !stored && !errors.Is(err, ErrNotFound) {
				yield(pair{}, err)
				return
			}
			p := pair{key, value}
			if n := tx.overlay.first(space, rest); n != nil && (!stored || !span.before(key, n.key)) {
				p = pair{n.key, n.value}
			} else if !stored {
				return
			}
			if p.value != nil && !yield(p, nil) {
				return
			}
			if stored && p.key == key {
				key, value, err = next()
			}
			rest, more = rest.past(p.key)
		}
	}
}
