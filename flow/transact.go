package flow

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/pager/pager/records/store"
)

// errTryFailed rolls back the writes of a Transact whose function failed.
var errTryFailed = errors.New("the try failed")

// Transact is a step that only uses the store. What fn writes is committed together
// with the step's result, so it takes effect exactly once. fn runs inside db.Update and
// must follow its rules. If fn returns an error, it is retried like any other step.
func Transact[T any](ctx context.Context, name string, fn func(*store.Tx) (T, error), options ...Option) (T, error) {
	return stepResult[T](ctx, name, options, func(p *pass, s *stepRecord, retry retryConfig) exitFunc {
		return p.tryTransact(s, retry, func(tx *store.Tx) (json.RawMessage, error) {
			return encodeResult(fn(tx))
		})
	})
}

// tryTransact makes the next try of a Transact, if that is due.
func (p *pass) tryTransact(s *stepRecord, retry retryConfig, fn func(*store.Tx) (json.RawMessage, error)) exitFunc {
	p.crashPending = false
	if s.Until > now() {
		return p.exitSleeping(s.Until)
	}
	finished := *s // a copy, so that s stays unfinished unless the transaction commits
	var tryErr *errorInfo
	err := p.engine.retryStore(p.ctx, func() error {
		err := p.update(func(tx *store.Tx) error {
			tryErr = errorInfoOf(errGoexit) // stays set if fn calls runtime.Goexit
			res := p.callInTx(tx, fn)
			tryErr = res.err
			if tryErr != nil {
				return errTryFailed
			}
			finished.Value = res.value
			finished.markFinished()
			return steps.Put(tx, stepKey(p.runID, s.position), finished)
		})
		if errors.Is(err, errTryFailed) || errors.Is(err, store.ErrExited) {
			return nil
		}
		// If the shared commit failed, a failure of fn does not count as a try. fn may
		// have read the writes of other functions in that commit, which are now lost.
		return err
	})
	if err != nil {
		return p.engine.requeue
	}
	if tryErr != nil {
		return p.recordFailedTry(s, tryErr, retry)
	}
	*s = finished
	p.history.size += len(s.Value)
	return nil
}

// callInTx calls the function of a Transact. That function gets no context, so the
// run's lineage reaches StartIn and EmitIn through the engine.
func (p *pass) callInTx(tx *store.Tx, fn func(*store.Tx) (json.RawMessage, error)) result {
	p.inTransact.Store(true)
	defer p.inTransact.Store(false)
	p.engine.transactLineage = p.initial.Lineage
	defer func() { p.engine.transactLineage = nil }()
	return callForResult(func() (json.RawMessage, error) { return fn(tx) })
}
