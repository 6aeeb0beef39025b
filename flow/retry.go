package flow

import (
	"fmt"

	"github.com/pager/pager/records/store"
)

// Retry continues a failed run from the step that failed it. That step gets its full
// number of tries again, and finished steps do not run again. If the step was waiting for
// other runs that failed, they are retried too. For a stopped run whose OnStop failed,
// Retry continues OnStop in the same way.
//
// Retry returns ErrCannotRetry if the run has not failed, if its input was lost, or if
// the flow has Join and another run of the same key is under way.
func (e *Engine) Retry(id string) error { return e.changeRun(opRetry, id) }

func (e *Engine) retryRun(tx *store.Tx, r runRecord) (refusal, err error) {
	if r.State != Failed && r.OnStopFailure == nil {
		const format = "%w: only a failed run or a failed OnStop can be retried, and run %s %s"
		return fmt.Errorf(format, ErrCannotRetry, r.id, r.status().verbPhrase()), nil
	}
	if !r.Stopping {
		if refusal, err := e.checkCanContinue(tx, &r, ErrCannotRetry); refusal != nil || err != nil {
			return refusal, err
		}
		r.Failure = nil
	}
	if r.FailedStep != 0 {
		if err := e.reopenStep(tx, stepKey(r.id, r.FailedStep)); err != nil {
			return nil, err
		}
	}
	return nil, e.reopenRun(tx, r)
}

// Resume continues a stopped run from where it was stopped, together with the runs that
// stopped with it. Its FinishTimeout begins again. What OnStop did is not undone, and a
// later stop calls OnStop afresh.
//
// Resume returns ErrCannotResume if the run is not stopped, or if the flow has Join and
// another run of the same key is under way.
func (e *Engine) Resume(id string) error { return e.changeRun(opResume, id) }

func (e *Engine) resumeRun(tx *store.Tx, r runRecord) (refusal, err error) {
	if r.State != Stopped {
		const format = "%w: only a stopped run can be resumed, and run %s %s"
		return fmt.Errorf(format, ErrCannotResume, r.id, r.status().verbPhrase()), nil
	}
	if refusal, err := e.checkCanContinue(tx, &r, ErrCannotResume); refusal != nil || err != nil {
		return refusal, err
	}
	if r.Stopping {
		r.EarlierStops++
	}
	r.Stopping = false
	r.StopStep = ""
	r.StoppedWithParent = false
	r.Failure = nil
	if err := e.reopenRun(tx, r); err != nil {
		return nil, err
	}
	return nil, e.forEachChild(tx, r.id, func(child runRecord) (err error) {
		if child.StoppedWithParent {
			_, err = e.resumeRun(tx, child) // one that is refused stays stopped
		}
		return err
	})
}

// checkCanContinue returns a refusal that wraps cause if an ended run cannot be under way again.
func (e *Engine) checkCanContinue(tx *store.Tx, r *runRecord, cause error) (refusal, err error) {
	if r.Input == nil {
		return fmt.Errorf("%w: the input of run %s was lost", cause, r.id), nil
	}
	otherID, err := e.runToJoin(tx, r, "")
	if err != nil || otherID == "" {
		return nil, err
	}
	return fmt.Errorf("%w while run %s of the same key is under way", cause, otherID), nil
}

// reopenRun queues an ended run as if it were new.
func (e *Engine) reopenRun(tx *store.Tx, r runRecord) error {
	r.clearWaiting()
	r.OnStopFailure = nil
	r.Ended = 0
	r.Attempts = 0
	r.FailedStep = 0
	r.EndEventPending = false
	r.ManualRetries++
	r.forgiveTries()
	// Keep one pending crash, so that Repeated is true in the step where it happened.
	r.Crashes = min(r.Crashes, 1)
	r.CrashForgiven = r.Crashes > 0
	switch {
	case e.passes[r.id] != nil: // its stopped step has not returned yet
		r.State = Working
		r.PassLeaving = true
		return e.saveRun(tx, &r)
	case r.HoldsKey:
		return e.requeue(tx, r)
	}
	return e.advance(tx, r, stagePerKey)
}

// reopenStep makes a failed step unfinished again, and retries the runs that failed it.
func (e *Engine) reopenStep(tx *store.Tx, key string) error {
	s, err := steps.Get(tx, key)
	if err != nil {
		return err
	}
	reopened := stepRecord{
		Name:        s.Name,
		Occurrence:  s.Occurrence,
		FailedTries: s.FailedTries,
		Progress:    s.Progress,
		Interrupted: s.Interrupted,
	}
	reopened.forgiveTries()
	if err := steps.Put(tx, key, reopened); err != nil {
		return err
	}
	for _, id := range s.FailedRuns {
		other, err := readRun(tx, id)
		if err == nil && other.State == Failed {
			_, err = e.retryRun(tx, other) // one that is refused fails the step again
		}
		if err != nil && !isGone(err) {
			return err
		}
	}
	return nil
}
