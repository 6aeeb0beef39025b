package flow

import (
	"errors"
	"fmt"

	"github.com/pager/pager/records/store"
)

// A Stop tells OnStop how the run was stopped. OnStop can also call [Progress] to read
// what the stopped step had saved.
type Stop struct {
	// Step is the step that was working or waiting, or "" if none was.
	Step string
	// Reason is nil unless the run exceeded its FinishTimeout.
	Reason *Failure
}

// Stop stops a run, and cancels the context of the step that is working. A run with an
// OnStop is Stopping until OnStop ends or the run is stopped a second time. For a run
// that has ended, Stop returns ErrEnded.
func (e *Engine) Stop(id string) error {
	return e.changeRun(id, func(tx *store.Tx, r runRecord) (refusal, err error) {
		if r.State.Ended() {
			return fmt.Errorf("%w: it %s", ErrEnded, r.State.verbPhrase()), nil
		}
		return nil, e.stopRun(tx, r, nil)
	})
}

// StopIn stops the flow's runs of a key that are under way, inside the caller's
// Update. It returns how many it stopped.
func (f *Flow[In, Out]) StopIn(tx *store.Tx, key string) (int, error) {
	if err := tx.Writable(); err != nil {
		return 0, err
	}
	return f.engine.stopRunsOfKey(tx, f.def.name, key)
}

// stopRunsOfKey stops the runs of a flow and key that are under way.
func (e *Engine) stopRunsOfKey(tx *store.Tx, flow, key string) (stopped int, err error) {
	// Stopping one run can move the next from Queued to Working. forEachRun would then
	// skip that run, because its index entry has changed.
	entries, err := scanIndex(tx, runsByKey.index, underWaySpan(flow, key), noLimit)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		r, err := e.loadRun(tx, entry.Key)
		if errors.Is(err, ErrNotFound) {
			if err := runsByKey.index.Drop(tx, entry); err != nil {
				return 0, err
			}
			continue
		}
		if err != nil {
			return 0, err
		}
		if r.Stopping || r.State.Ended() {
			continue
		}
		if err := e.stopRun(tx, r, nil); err != nil {
			return 0, err
		}
		stopped++
	}
	return stopped, nil
}

// stopRun cancels the run's pass, if it has one. It then ends the run, or arranges for
// its OnStop to be called.
func (e *Engine) stopRun(tx *store.Tx, r runRecord, reason *Failure) error {
	p := e.passes[r.id]
	if p != nil {
		wasStopped := p.stopped.Swap(true)
		tx.OnRollback(func() { p.stopped.Store(wasStopped) })
		tx.AfterCommit(p.abort)
	}
	if r.Stopping { // a second stop does not wait for OnStop
		return e.endRun(tx, r, Stopped)
	}
	if err := e.closeBatch(tx, &r); err != nil {
		return err
	}
	r.Failure = reason
	if !r.Rules.HasOnStop {
		return e.endRun(tx, r, Stopped)
	}

	// OnStop has no deadline, and gets the full number of tries.
	r.Stopping = true
	r.Deadline = 0
	r.Crashes = 0
	r.forgiveTries()
	if p != nil {
		// The pass queues the run for OnStop when it exits.
		r.OnStopPending = true
		if step := p.workingStep.Load(); step != nil {
			r.StopStep = *step
		}
		return e.saveRun(tx, &r)
	}
	if err := e.requestSlot(tx, r); err != nil {
		return err
	}
	return e.drainQueuesOf(tx, &r)
}

func (e *Engine) stopOverdue(tx *store.Tx, r runRecord) error {
	return e.stopRun(tx, r, &Failure{Name: NameFunctionTimeout, Message: "the run did not finish within its FinishTimeout"})
}
