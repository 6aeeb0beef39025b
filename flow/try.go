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
func (p *pass) tryStep(ctx context.Context, s *stepRecord, retry retryConfig, fn func(context.Context) (json.RawMessage, error)) exitFunc {
	if p.crashPending {
		p.recordCrash(s, retry)
		if s.finished() { // the crash used up the last try
			return nil
		}
	}
	if s.Until > now() {
		return p.exitSleeping(s.Until)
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
	if res.err != nil {
		return p.recordFailedTry(s, res.err, retry)
	}
	p.history.finish(s, res.value)
	return nil
}

// recordCrash counts the previous pass's crash as a failed try of s, which is the first
// unfinished step. Nothing is saved when a try begins. But all earlier steps are saved
// by then, so if the crash came during a try, it was a try of this step.
func (p *pass) recordCrash(s *stepRecord, retry retryConfig) {
	p.crashPending = false
	info := errorInfoOf(errCrashed)
	if p.initial.CrashForgiven {
		s.FailedTries = appendFailedTry(s.FailedTries, info)
		s.forgiveTries()
		p.history.markChanged(s)
		return
	}
	if s.countedTries() == 0 {
		info.retryAt = now() // the step probably did not cause the crash, so retry at once
	}
	p.recordFailedTry(s, info, retry) // the caller looks at s.Until, so the exit is not needed
}

// recordFailedTry adds a failed try to a step. It returns the exit that waits for the
// next try. If there is no next try, it finishes the step as failed and returns nil.
func (p *pass) recordFailedTry(s *stepRecord, info *errorInfo, retry retryConfig) exitFunc {
	p.logFailedTry(s.Name, info)
	s.FailedTries = appendFailedTry(s.FailedTries, info)
	next, ok := retry.nextTry(info, s.countedTries())
	if !ok {
		s.Failure = &info.failure
		p.history.finish(s, nil)
		return nil
	}
	s.Until = next
	p.history.markChanged(s)
	return p.exitSleeping(next)
}

func (p *pass) logFailedTry(step string, info *errorInfo) {
	p.engine.log.Warn("try failed", "flow", p.def.name, "run", p.runID, "step", step, "name", info.failure.Name, "error", info.failure.Message)
}

// callStep calls a step's function once, on another goroutine. interrupted says that a
// stop or a shutdown cancelled the try before it succeeded.
func (p *pass) callStep(ctx context.Context, s *stepRecord, timeout time.Duration, fn func(context.Context) (json.RawMessage, error)) (res result, interrupted bool) {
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

	done := launch(func() (json.RawMessage, error) { return fn(ctx) })
	for {
		select {
		case res := <-done:
			if !time.Now().Before(deadline) {
				return timedOut(), false
			}
			return res, res.err != nil && p.ctx.Err() != nil
		case <-p.timeout.C:
			<-ctx.Done() // so that the step sees DeadlineExceeded, and not the deferred cancel
			return timedOut(), false
		case <-p.ctx.Done():
			cancel()
			res, returned := waitForResult(done, p.engine.config.Grace)
			return res, !returned || res.err != nil
		case c := <-p.calls:
			c.reply <- usageError("step %q is still at work: call steps one at a time, and inside a step use the context that it got", s.Name)
		}
	}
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
