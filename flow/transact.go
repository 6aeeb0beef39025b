package flow

import (
	"context"
	"encoding/json"
	"errors"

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
			res := p.inside(tx, fn)
			if failure = res.fault; failure != nil {
				return errTryFailed
			}
			done.Value, done.Ended, done.Until = res.value, now(), 0
			return steps.Put(tx, stepKey(p.id, s.position), done)
		})
		if errors.Is(err, errTryFailed) || errors.Is(err, store.ErrExited) {
			return nil
		}
		return err // if the commit failed, fn may have failed on writes that are now lost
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

// errTryFailed takes back the writes of a Transact whose function failed.
var errTryFailed = errors.New("the try failed")

// inside calls the function of a Transact. The runs that it starts descend from
// this one, though it has no context to say so.
func (p *pass) inside(tx *store.Tx, fn func(*store.Tx) (json.RawMessage, error)) result {
	p.inTransact.Store(true)
	defer p.inTransact.Store(false)
	p.engine.lineage = p.run.Lineage
	defer func() { p.engine.lineage = nil }()
	return attempt(func() (json.RawMessage, error) { return fn(tx) })
}
