package flow

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pager/pager/records/store"
)

// Transact is a step that only uses the store. What fn writes is committed with
// the step's result, so it takes effect exactly once. fn runs inside db.Update and
// under its rules; its error is retried as a step's is.
func Transact[T any](ctx context.Context, name string, fn func(*store.Tx) (T, error), options ...Option) (T, error) {
	return durable[T](ctx, name, options, func(p *pass, s *entry, r retries) exit {
		return p.transact(s, r, func(tx *store.Tx) (json.RawMessage, error) { return encodeResult(fn(tx)) })
	})
}

func (p *pass) transact(s *entry, r retries, fn func(*store.Tx) (json.RawMessage, error)) exit {
	p.died = false // a write that died left nothing behind
	if s.Until > now() {
		return p.sleep(s.Until)
	}
	done := *s
	var failure *fault
	err := p.engine.insist(p.ctx, func() error {
		err := p.write(func(tx *store.Tx) error {
			failure = faultOf(errExited) // unless fn comes back
			p.inTransact.Store(true)
			defer p.inTransact.Store(false)
			res := attempt(func() (json.RawMessage, error) { return fn(tx) })
			if failure = res.fault; failure != nil {
				return errors.New(failure.Message)
			}
			done.Value, done.Ended, done.Until = res.value, now(), 0
			return steps.Put(tx, stepKey(p.id, s.position), done)
		})
		if failure != nil {
			return nil
		}
		return err
	})
	switch {
	case err != nil:
		return p.engine.requeue
	case failure != nil:
		return p.failStep(s, failure, r)
	}
	*s = done
	p.journal.size += len(s.Value)
	return nil
}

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
func (t *try) withReceipt(what string, write func(*store.Tx) (string, error)) func(*store.Tx) (string, error) {
	digest := sha256.Sum256([]byte(what))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.writes == nil {
		t.writes = map[[sha256.Size]byte]int64{}
	}
	t.writes[digest]++
	key := stepKey(t.run, t.step.position) + string(digest[:]) + store.IntKey(t.writes[digest])
	return func(tx *store.Tx) (string, error) {
		result, err := receipts.Get(tx, key)
		if !errors.Is(err, store.ErrNotFound) {
			return result, err
		}
		if result, err = write(tx); err != nil || result == "" {
			return "", err // a dropped start may be tried again
		}
		return result, receipts.Put(tx, key, result)
	}
}
