package flow

import (
	"cmp"
	"encoding/json"

	"github.com/pager/pager/records/store"
)

// An exitFunc saves the state in which a pass leaves its run: sleeping, queued or
// ended. It is called in the pass's last transaction, with the run as it is then.
//
// A function that returns an exitFunc returns nil to let the pass continue.
type exitFunc func(*store.Tx, runRecord) error

// saveExit is the pass's last transaction. It saves the unsaved steps, calls exit
// and frees the slot. If the run has been stopped meanwhile, exit is not called.
func (p *pass) saveExit(tx *store.Tx, exit exitFunc) error {
	if p.engine.passes[p.runID] != p { // the pass was parked, so its run is saved already
		if p.engine.parked[p.runID] == p {
			setEntryInTx(tx, p.engine.parked, p.runID, nil)
		}
		return nil
	}
	if err := p.history.saveChanged(tx, p.runID); err != nil {
		return err
	}
	return p.engine.releaseSlot(tx, p, func(r runRecord) error {
		r.Isolated = false
		if r.State.Ended() {
			return p.engine.releaseKey(tx, r)
		}
		if r.PassLeaving {
			return p.engine.requestSlot(tx, r)
		}
		p.forgetCrashes(&r)
		return exit(tx, r)
	})
}

// exitForResult returns the exit for a flow's function that returned, panicked or
// timed out.
func (p *pass) exitForResult(res result) exitFunc {
	if p.ctx.Err() != nil {
		// The result may only reflect the cancellation, so it cannot be trusted.
		return p.engine.requeue
	}
	if res.err == nil {
		p.dismissCrash()
		return p.exitSucceeded(res.value)
	}
	// A failure leaves crashPending set, because the function may have failed before
	// it came to the step in which the process crashed.
	if res.err.stepErr != nil {
		return p.exitFailedByStep(res.err)
	}
	return p.exitFailedTry(res.err)
}

// exitSucceeded ends the run after its function or its OnStop has returned no error.
func (p *pass) exitSucceeded(output json.RawMessage) exitFunc {
	return func(tx *store.Tx, r runRecord) error {
		if r.Stopping {
			return p.engine.endRun(tx, r, Stopped)
		}
		r.Output = output
		tx.AfterCommit(func() { p.future.resolve(output) })
		return p.engine.endRun(tx, r, Succeeded)
	}
}

// exitFailedByStep fails the run after its function has returned a StepError. The
// step has used up its tries, so there is no retry.
func (p *pass) exitFailedByStep(info *errorInfo) exitFunc {
	stepErr := info.stepErr
	failure := &Failure{
		Name:    stepErr.Name,
		Code:    cmp.Or(info.failure.Code, stepErr.Code),
		Message: info.failure.Message,
		Stack:   cmp.Or(stepErr.Stack, stepErr.callers),
		Step:    stepErr.Step,
	}
	if failure.Message == stepErr.Error() {
		// The function added nothing, so leave out the prefix that repeats the step's name.
		failure.Message = stepErr.Message
	}
	return func(tx *store.Tx, r runRecord) error {
		r.Attempts = stepErr.Tries
		r.FailedStep = stepErr.position
		return p.engine.failRunWith(tx, r, failure)
	}
}

// exitFailedTry counts a failed try of the code between steps. The run sleeps until
// its next try, or fails if it has none left.
func (p *pass) exitFailedTry(info *errorInfo) exitFunc {
	return func(tx *store.Tx, r runRecord) error {
		r.Crashes = min(r.Crashes, 1)
		r.FailedTries = appendFailedTry(r.FailedTries, info)
		if next, ok := p.def.retry.nextTry(info, r.countedTries()); ok {
			tx.AfterCommit(func() { p.logFailedTry("", info) })
			return p.exitSleeping(next)(tx, r)
		}
		r.Attempts = r.countedTries()
		if s := p.history.justFailed; s != nil {
			// The function replaced the step's error with its own. Engine.Retry should
			// still run that step again.
			r.FailedStep = s.position
		}
		return p.engine.failRunWith(tx, r, &info.failure)
	}
}

// exitFailed fails the run, with no further tries.
func (p *pass) exitFailed(cause error) exitFunc {
	return func(tx *store.Tx, r runRecord) error { return p.engine.failRun(tx, r, cause) }
}

func (p *pass) exitOverflowed() exitFunc {
	const format = "the run has saved over %d bytes: return less from its steps, or split it into several runs"
	return p.exitFailed(finalError(NameStateOverflowed, format, MaxState))
}

// exitSleeping puts the run to sleep until a time.
func (p *pass) exitSleeping(until timestamp) exitFunc {
	return func(tx *store.Tx, r runRecord) error {
		r.State = Sleeping
		r.WakeAt = until
		return p.engine.saveRun(tx, &r)
	}
}
