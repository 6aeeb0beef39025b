package flow

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/records/store"
)

// A writeFunc starts a run or emits an event. It returns the run's id or the event's
// name, or "" for a start that was dropped.
type writeFunc = func(*store.Tx) (string, error)

// writeOnce calls write inside Update, in such a way that a later pass or try does not
// repeat it.
//
//   - With the context of a flow, the write becomes a step with the given name.
//   - With the context of a step, the write leaves a receipt. The name and the content
//     tell it from the step's other writes.
//   - With any other context, it is an ordinary Update.
func (e *Engine) writeOnce(ctx context.Context, name string, content []byte, write writeFunc) (result string, err error) {
	if s := scopeOf(ctx); s.pass != nil && s.pass.engine == e {
		if s.try == nil {
			return Transact(ctx, truncate.Bytes(name, MaxName-8), write) // 8 leaves room for the ellipsis
		}
		write = s.try.withReceipt(fmt.Sprintf("%q %s", name, content), write)
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	err = e.db.UpdateLarge(len(content), func(tx *store.Tx) (err error) {
		result, err = write(tx)
		return err
	})
	return result, err
}

// withReceipt wraps write so that it saves its result as a receipt. If an earlier try
// saved that receipt, the wrapper returns the result without calling write.
func (t *try) withReceipt(description string, write writeFunc) writeFunc {
	// The digest uses the step's name and not its position, because the position of a
	// step that is not yet saved may change.
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %d %s", t.step.Name, t.step.Occurrence, description))
	return func(tx *store.Tx) (string, error) {
		key := t.runID + string(digest[:]) + store.IntKey(t.writeCounts[digest])
		result, err := receipts.Get(tx, key)
		if errors.Is(err, store.ErrNotFound) {
			result, err = write(tx)
			if err != nil || result == "" {
				return "", err // a dropped start leaves no receipt, so that it can be tried again
			}
			err = receipts.Put(tx, key, result)
		}
		if err != nil {
			return "", err
		}
		t.countWrite(tx, digest)
		return result, nil
	}
}

// countWrite counts a start or an emit, so that an identical one later in the same try
// gets a receipt of its own.
func (t *try) countWrite(tx *store.Tx, digest [sha256.Size]byte) {
	if t.writeCounts == nil {
		t.writeCounts = map[[sha256.Size]byte]int64{}
	}
	t.writeCounts[digest]++
	tx.OnRollback(func() { t.writeCounts[digest]-- })
}
