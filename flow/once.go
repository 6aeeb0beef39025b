package flow

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/pager/pager/records/store"
)

// once makes a write, so that it is not repeated if ctx is a flow's or a step's.
// In a step, what is written tells one write from another.
func (e *Engine) once(ctx context.Context, name string, written []byte, write func(*store.Tx) (string, error)) (result string, err error) {
	s := scopeOf(ctx)
	switch {
	case s.pass == nil || s.pass.engine != e:
	case s.try == nil:
		return Transact(ctx, clip(name, MaxName-8), write)
	default:
		write = s.try.withReceipt(fmt.Sprintf("%q %s", name, written), write)
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	err = e.db.Update(func(tx *store.Tx) (err error) {
		result, err = write(tx)
		return err
	})
	return result, err
}

// withReceipt has write leave a receipt, and do nothing if an earlier try left one.
// The receipt has the step's name, since its position is not fixed until it is saved.
func (t *try) withReceipt(what string, write func(*store.Tx) (string, error)) func(*store.Tx) (string, error) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %d %s", t.step.Name, t.step.Occurrence, what))
	return func(tx *store.Tx) (string, error) {
		key := t.run + string(digest[:]) + store.IntKey(t.writes[digest])
		result, err := receipts.Get(tx, key)
		if errors.Is(err, store.ErrNotFound) {
			if result, err = write(tx); err == nil && result != "" { // a dropped start may be tried again
				err = receipts.Put(tx, key, result)
			}
		}
		if err == nil && result != "" {
			t.count(tx, digest)
		}
		return result, err
	}
}

// count notes a start or an emit, so that the try's next one like it is another.
func (t *try) count(tx *store.Tx, digest [sha256.Size]byte) {
	if t.writes == nil {
		t.writes = map[[sha256.Size]byte]int64{}
	}
	t.writes[digest]++
	tx.OnRollback(func() { t.writes[digest]-- })
}
