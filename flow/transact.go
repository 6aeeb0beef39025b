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
		p.dismissCrash()
		if s.Until > now() {
			return p.sleep(s.Until)
		}
		var tryErr *errorInfo
		var storeErr error
		_ = p.aroundTry(ctx, p.tryInfo(s), func(context.Context) error {
			tryErr, storeErr = p.tryTransact(s, func(tx *store.Tx) (json.RawMessage, error) {
				v, err := fn(tx)
				if err != nil {
					return nil, err
				}
				return encode("the step's result", v) // on the writer, which must not wait for a jsonLimiter
			})
			if tryErr != nil {
				return errors.New(tryErr.failure.Message)
			}
			return storeErr
		})
		if storeErr != nil {
			return p.engine.requeue
		}
		if tryErr != nil {
			p.recordFailedTry(s, tryErr, retry)
		}
		return nil
	})
}

// tryTransact makes one try of a Transact. It returns an error if the pass cannot continue.
func (p *pass) tryTransact(s *stepRecord, fn func(*store.Tx) (json.RawMessage, error)) (tryErr *errorInfo, err error) {
	finished := *s // a copy, so that s stays unfinished unless the transaction commits
	err = p.engine.retryStore(p.ctx, func() error {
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
	if err != nil || tryErr != nil {
		return tryErr, err
	}
	*s = finished
	p.history.size += len(s.Value)
	return nil, nil
}

// callInTx calls the function of a Transact. That function gets no context, so the
// run's origin reaches StartIn and EmitIn through the engine.
func (p *pass) callInTx(tx *store.Tx, fn func(*store.Tx) (json.RawMessage, error)) result {
	p.inTransact.Store(true)
	defer p.inTransact.Store(false)
	p.engine.transactOrigin = p.origin()
	defer func() { p.engine.transactOrigin = origin{} }()
	return callForResult(func() (json.RawMessage, error) { return fn(tx) })
}
