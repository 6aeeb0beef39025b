package flow

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pager/pager/records/store"
)

const (
	eventRunFailed    = "run.failed"
	eventRunStopped   = "run.stopped"
	eventRunRecovered = "run.recovered"
)

// An End is the data of the end events: [RunFailed], [RunStopped] and [RunRecovered].
type End struct {
	Flow string `json:"flow"`
	Run  string `json:"run"`
	Key  string `json:"key,omitempty"`
	// Error is nil for a stop without a reason, and for a run that recovered.
	Error *Failure `json:"error,omitempty"`
	// OnStopError says why the OnStop of a stopped run failed, if it did.
	OnStopError *Failure `json:"on_stop_error,omitempty"`
	// Attempts is the number of failed tries of the step, or of the code between
	// steps, that failed the run. It is 0 if the run ended for another reason.
	Attempts int `json:"attempts"`
	// Event names the event that started the run, if one did. Input is then its data.
	Event string          `json:"event,omitempty"`
	Input json.RawMessage `json:"input"`
}

// RunFailed is the event "run.failed". The transaction that fails a run emits it,
// with the run's key.
//
// Two rules prevent loops. A run that was started by an end event emits no end event
// itself, and a flow is never started by the end of one of its own runs.
func RunFailed() Event[End] { return NewEvent[End](eventRunFailed) }

// RunStopped is the event "run.stopped". It is emitted when a run is stopped, under
// the same rules as [RunFailed].
func RunStopped() Event[End] { return NewEvent[End](eventRunStopped) }

// RunRecovered is the event "run.recovered". It is emitted when a run succeeds after
// [Engine.Retry] or [Engine.Resume], under the same rules as [RunFailed].
func RunRecovered() Event[End] { return NewEvent[End](eventRunRecovered) }

func isEndEvent(name string) bool {
	return name == eventRunFailed || name == eventRunStopped || name == eventRunRecovered
}

// failRun fails a run because of an error, with no further tries.
func (e *Engine) failRun(tx *store.Tx, r runRecord, cause error) error {
	return e.failRunWith(tx, r, failureOf(cause))
}

// failRunWith fails a run. If it was the run's OnStop that failed, the run ends as
// Stopped, and keeps the failure apart from the reason for the stop.
func (e *Engine) failRunWith(tx *store.Tx, r runRecord, failure *Failure) error {
	if failure.Stack == "" {
		withStack := *failure
		withStack.Stack = e.registry.lookup(r.Flow).location()
		failure = &withStack
	}
	tx.AfterCommit(func() {
		e.log.Error("run failed", "flow", r.Flow, "run", r.id, "step", failure.Step, "name", failure.Name, "error", failure.Message)
	})
	if r.Stopping {
		r.Attempts = 0
		r.OnStopFailure = failure
		return e.endRun(tx, r, Stopped)
	}
	r.Failure = failure
	return e.endRun(tx, r, Failed)
}

// endRun gives a run its final status. In the same transaction it advances the queues
// that the run held up, wakes the runs that await it, and emits its end event.
func (e *Engine) endRun(tx *store.Tx, r runRecord, status Status) error {
	r.clearWaiting()
	r.State = status
	r.Ended = now()
	r.Deadline = 0
	e.dropParked(tx, r.id)
	// The step of a stopped run may not have returned yet. Its pass then releases the key.
	r.HoldsKey = r.HoldsKey && e.passes[r.id] != nil
	r.WakeAt = e.timerOfEnded(&r)
	if status != Succeeded && len(e.registry.all()) == 0 {
		// An engine without flows, such as that of a command-line tool, does not know
		// which flows the end event triggers. Leave the event to the next running engine.
		r.EndEventPending = true
		r.WakeAt = now()
	}
	if err := e.saveRun(tx, &r); err != nil {
		return err
	}
	ended := r.stored
	tx.AfterCommit(func() { e.endWaiters.notify(ended) })
	if err := e.drainQueuesOf(tx, &r); err != nil {
		return err
	}
	if r.Awaited {
		if err := e.wakeWaiters(tx, waitTarget{Key: r.id}.topic(), allWaits); err != nil {
			return err
		}
	}
	hasEndEvent := status != Succeeded || r.ManualRetries > 0
	if !hasEndEvent || r.EndEventPending {
		return nil
	}
	return e.emitEndEvent(tx, r)
}

// releaseKey gives up the key that an ended run has kept for its last try, if it has.
func (e *Engine) releaseKey(tx *store.Tx, r runRecord) error {
	if !r.HoldsKey {
		return nil
	}
	r.HoldsKey = false
	r.WakeAt = e.timerOfEnded(&r)
	if err := e.saveRun(tx, &r); err != nil {
		return err
	}
	return e.drainQueuesOf(tx, &r)
}

// emitEndEvent emits the event for a run that failed, was stopped or recovered.
func (e *Engine) emitEndEvent(tx *store.Tx, r runRecord) error {
	if isEndEvent(r.Event) {
		return nil
	}
	data, err := json.Marshal(End{
		Flow:        r.Flow,
		Run:         r.id,
		Key:         r.Key,
		Error:       r.Failure,
		OnStopError: r.OnStopFailure,
		Attempts:    r.Attempts,
		Event:       r.Event,
		Input:       r.Input,
	})
	if err != nil {
		return fmt.Errorf("encode the end of run %s: %w", r.id, err)
	}
	name := eventRunFailed
	switch r.State {
	case Stopped:
		name = eventRunStopped
	case Succeeded:
		name = eventRunRecovered
	}
	return e.emit(tx, emitRequest{
		name:      name,
		key:       r.Key,
		data:      data,
		origin:    origin{lineage: r.Lineage},
		skipFlows: append(slices.Clone(r.Lineage), r.Flow),
	})
}
