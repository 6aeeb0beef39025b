package flow

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pager/pager/records/store"
)

const (
	runFailed    = "run.failed"
	runStopped   = "run.stopped"
	runRecovered = "run.recovered"
)

// An End is the data of [RunFailed], [RunStopped] and [RunRecovered].
type End struct {
	Flow string `json:"flow"`
	Run  string `json:"run"`
	Key  string `json:"key,omitempty"`
	// Error is nil for a stop without a reason, and for a run that recovered.
	Error *Failure `json:"error,omitempty"`
	// Attempts is how many tries of what failed the run had failed, if any had.
	Attempts int `json:"attempts"`
	// Event names the event that started the run, if one did. Input is then its data.
	Event string          `json:"event,omitempty"`
	Input json.RawMessage `json:"input"`
}

// RunFailed is the event "run.failed", raised with the run's key by the write
// that fails a run. A run started by it or by RunStopped raises neither, and no
// flow is started by the end of its own run.
func RunFailed() Event[End] { return NewEvent[End](runFailed) }

// RunStopped is the event "run.stopped", raised as RunFailed is.
func RunStopped() Event[End] { return NewEvent[End](runStopped) }

// RunRecovered is the event "run.recovered", raised as RunFailed is when a run
// succeeds after [Engine.Retry].
func RunRecovered() Event[End] { return NewEvent[End](runRecovered) }

func isEnd(event string) bool {
	return event == runFailed || event == runStopped || event == runRecovered
}

// fail ends a run for a reason of the engine's own, with no more tries.
func (e *Engine) fail(tx *store.Tx, r record, cause error) error {
	return e.giveUp(tx, r, &faultOf(cause).Failure)
}

// giveUp fails a run. One that is stopping was only doing its last work, and so
// is stopped all the same.
func (e *Engine) giveUp(tx *store.Tx, r record, failure *Failure) error {
	tx.AfterCommit(func() {
		e.log.Error("run failed", "flow", r.Flow, "run", r.id, "step", failure.Step, "name", failure.Name, "error", failure.Message)
	})
	if r.Stopping {
		r.Attempts = 0
		return e.end(tx, r, Stopped)
	}
	r.Failure = failure
	return e.end(tx, r, Failed)
}

// end ends a run, and in the same write lets on whatever waited for that.
func (e *Engine) end(tx *store.Tx, r record, status Status) error {
	r.unwait()
	r.State, r.Ended, r.Deadline, r.HoldsKey = status, now(), 0, false
	r.Wake = e.expiry(&r)
	if status != Succeeded && len(e.catalog.all()) == 0 {
		// An engine without flows, such as a command's, knows no listeners.
		r.Untold, r.Wake = true, now()
	}
	if err := e.save(tx, &r); err != nil {
		return err
	}
	ended := r.stored
	tx.AfterCommit(func() { e.endings.announce(ended) })
	if err := e.makeWay(tx, &r); err != nil {
		return err
	}
	if r.Awaited {
		if err := e.deliver(tx, &await{Key: r.id}, ended.answer); err != nil {
			return err
		}
	}
	succeededUnaided := status == Succeeded && r.Retried == 0
	if succeededUnaided || r.Untold {
		return nil
	}
	return e.raise(tx, r)
}

// raise emits the end event of a run that failed, was stopped or recovered.
func (e *Engine) raise(tx *store.Tx, r record) error {
	if isEnd(r.Event) {
		return nil
	}
	data, err := json.Marshal(End{Flow: r.Flow, Run: r.id, Key: r.Key, Error: r.Failure, Attempts: r.Attempts, Event: r.Event, Input: r.Input})
	if err != nil {
		return fmt.Errorf("encode the end of run %s: %w", r.id, err)
	}
	ev := emission{name: runFailed, key: r.Key, data: data, lineage: r.Lineage}
	switch r.State {
	case Stopped:
		ev.name = runStopped
	case Succeeded:
		ev.name = runRecovered
	}
	ev.deaf = append(slices.Clone(r.Lineage), r.Flow)
	return e.emit(tx, ev)
}
