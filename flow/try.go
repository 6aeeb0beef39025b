package flow

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/pager/pager/records/store"
)

// keyGrace is how much longer a run keeps its key for a try that has been cancelled.
const keyGrace = time.Minute

// A tryFunc is a step's function, with its result as JSON.
type tryFunc func(context.Context) (json.RawMessage, error)

// A try is one call of a step's function.
type try struct {
	runID string
	// writeCounts is how many times the try has made each start and emit, by the digest
	// of its receipt. It is used only inside db.Update.
	writeCounts map[[sha256.Size]byte]int64

	mu     sync.Mutex // guards step.Progress and closed
	step   stepRecord // a copy of the step, in which only Progress changes
	closed bool       // the try has returned or been abandoned
}

// tryStep makes the next try of a step, if that is due.
func (p *pass) tryStep(ctx context.Context, s *stepRecord, retry retryConfig, fn tryFunc) exitFunc {
	if p.crashPending {
		p.recordCrash(s, retry)
		return nil
	}
	if s.Until > now() {
		return p.sleep(s.Until)
	}
	if !p.flush() {
		return p.engine.requeue
	}
	if !p.waitUntilWritable() {
		return p.engine.requeue
	}

	res, interrupted := p.callStep(ctx, s, retry.timeout, fn)
	if interrupted {
		s.Interrupted = true
		p.history.markChanged(s)
		return p.engine.requeue
	}
	p.survived = true
	if res.err != nil {
		p.recordFailedTry(s, res.err, retry)
	} else {
		p.history.finish(s, res.value)
	}
	return nil
}

// recordFailedTry adds a failed try to a step, and sets the time of the next one. If there
// is to be none, it finishes the step as failed.
func (p *pass) recordFailedTry(s *stepRecord, info *errorInfo, retry retryConfig) {
	p.logFailedTry(s.Name, info)
	s.FailedTries = appendFailedTry(s.FailedTries, info)
	next, ok := retry.nextTry(info, s.countedTries())
	if !ok {
		s.Failure = &info.failure
		p.history.finish(s, nil)
		return
	}
	s.Until = next
	p.history.markChanged(s)
}

func (p *pass) logFailedTry(step string, info *errorInfo) {
	p.engine.log.Warn("try failed", "flow", p.def.name, "run", p.runID, "step", step,
		"name", info.failure.Name, "error", info.failure.Message)
}

// callStep calls a step's function once, on another goroutine. interrupted says that a
// stop or a shutdown cancelled the try before it succeeded.
func (p *pass) callStep(ctx context.Context, s *stepRecord, timeout time.Duration, fn tryFunc) (res result, interrupted bool) {
	t := &try{runID: p.runID, step: *s}
	p.workingStep.Store(&t.step.Name)
	defer p.workingStep.Store(nil)
	defer func() { s.Progress = t.close() }()

	deadline := time.Now().Add(timeout)
	ctx, cancel := context.WithDeadline(context.WithValue(ctx, scopeKey{}, scope{pass: p, try: t}), deadline)
	defer cancel()
	// ctx may be done sooner, if the flow gave it a deadline of its own. That is not the
	// try's timeout, so the timeout needs a timer.
	p.timeout.Reset(timeout)
	timedOut := func() result { return result{err: errorInfoOf(timeoutError("the try", timeout))} }

	info := p.tryInfo(s)
	done := launch(func() (value json.RawMessage, err error) {
		err = p.aroundTry(ctx, info, func(ctx context.Context) (err error) {
			value, err = fn(ctx)
			return err
		})
		return value, err
	})
	for {
		select {
		case res := <-done:
			if !time.Now().Before(deadline) {
				return timedOut(), false
			}
			return res, res.err != nil && p.ctx.Err() != nil
		case <-p.timeout.C:
			<-ctx.Done() // so that the step sees DeadlineExceeded, and not the deferred cancel
			p.waitWhileHoldingKey(done)
			return timedOut(), false
		case <-p.ctx.Done():
			cancel()
			res, returned := p.waitWhileHoldingKey(done)
			if !returned {
				res, returned = waitForResult(done, p.engine.config.Grace)
			}
			return res, !returned || res.err != nil
		case c := <-p.calls:
			const format = "step %q is still at work: call steps one at a time, and inside a step use the context that it got"
			c.reply <- usageError(format, s.Name)
		}
	}
}

// waitWhileHoldingKey gives a cancelled try up to keyGrace to return, if its run holds a key.
// So the try does not overlap the next try, OnStop or the key's next run.
func (p *pass) waitWhileHoldingKey(done <-chan result) (res result, returned bool) {
	if !p.initial.HoldsKey {
		return result{}, false
	}
	select {
	case res := <-done:
		return res, true
	case <-time.After(keyGrace):
	case <-p.group.workCtx.Done():
	}
	return result{}, false
}

func (t *try) saveProgress(tx *store.Tx, progress json.RawMessage) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return errors.New("the try is over, so its progress is not saved")
	}
	t.step.Progress = progress
	return steps.Put(tx, stepKey(t.runID, t.step.position), t.step)
}

func (t *try) progress() json.RawMessage {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.step.Progress
}

// close makes saveProgress fail from now on, and returns the last progress.
func (t *try) close() json.RawMessage {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	return t.step.Progress
}
