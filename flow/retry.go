package flow

import (
	"fmt"

	"github.com/pager/pager/records/store"
)

// Retry continues a failed run from the step that failed it. That step gets its full
// number of tries again, and finished steps do not run again.
//
// Retry returns ErrCannotRetry if the run has not failed, if its input was lost, or if
// the flow has Join and another run of the same key is under way.
func (e *Engine) Retry(id string) error {
	return e.changeRun(id, func(tx *store.Tx, r runRecord) (refusal, err error) {
		if r.State != Failed {
			return fmt.Errorf("%w: only a failed run can be retried, and run %s %s", ErrCannotRetry, id, r.status().verbPhrase()), nil
		}
		if r.Input == nil {
			return fmt.Errorf("%w: the input of run %s was lost", ErrCannotRetry, id), nil
		}
		otherID, err := e.runToJoin(tx, &r)
		if err != nil {
			return nil, err
		}
		if otherID != "" {
			return fmt.Errorf("%w while run %s of the same key is under way", ErrCannotRetry, otherID), nil
		}
		return nil, e.reopenRun(tx, r)
	})
}

// reopenRun clears a run's failure and queues it as if it were new.
func (e *Engine) reopenRun(tx *store.Tx, r runRecord) error {
	if r.FailedStep != 0 {
		if err := reopenStep(tx, stepKey(r.id, r.FailedStep)); err != nil {
			return err
		}
	}
	r.Failure = nil
	r.Ended = 0
	r.Attempts = 0
	r.FailedStep = 0
	r.EndEventPending = false
	r.ManualRetries++
	r.forgiveTries()
	// Keep one pending crash, so that Repeated is true in the step where it happened.
	r.Crashes = min(r.Crashes, 1)
	r.CrashForgiven = r.Crashes > 0
	return e.advance(tx, r, stagePerKey)
}

// reopenStep makes a failed step unfinished again.
func reopenStep(tx *store.Tx, key string) error {
	s, err := steps.Get(tx, key)
	if err != nil {
		return err
	}
	s.Ended = 0
	s.Failure = nil
	s.Until = 0
	s.WaitingFor = nil
	s.forgiveTries()
	return steps.Put(tx, key, s)
}
