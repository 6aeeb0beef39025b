package flow

import (
	"errors"
	"fmt"

	"github.com/pager/pager/records/store"
)

// A Stop tells OnStop how the run was stopped. OnStop can also call [Progress] to read
// what the stopped step had saved, and [Result] for the results of finished steps.
type Stop struct {
	// Step is the step that was working or waiting, or "" if none was.
	Step string
	// Reason is nil unless the run exceeded its FinishTimeout.
	Reason *Failure
}

// Stop stops a run, and cancels the context of the step that is working. A run with an
// OnStop is Stopping until OnStop ends or the run is stopped a second time. For a run
// that has ended, Stop returns ErrEnded.
func (e *Engine) Stop(id string) error { return e.changeRun(opStop, id) }

func (e *Engine) stopUnlessEnded(tx *store.Tx, r runRecord) (refusal, err error) {
	if r.State.Ended() {
		return fmt.Errorf("%w: it %s", ErrEnded, r.State.verbPhrase()), nil
	}
	return nil, e.stopRun(tx, r, nil)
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
	err = e.forEachListed(tx, runsByKey.index, entries, func(r runRecord) error {
		if r.Stopping || r.State.Ended() {
			return nil
		}
		stopped++
		return e.stopRun(tx, r, nil)
	})
	return stopped, err
}

// stopOnEvent stops the runs of a flow that an event is meant for.
func (e *Engine) stopOnEvent(tx *store.Tx, d *definition, event emitRequest) error {
	for _, ev := range d.stopOn {
		if ev.Name() != event.name {
			continue
		}
		key, keyErr := ev.stopKey(event)
		if keyErr != nil {
			tx.AfterCommit(func() { e.log.Error("an event stops no run", "flow", d.name, "event", event.name, "error", keyErr) })
			continue
		}
		if _, err := e.stopRunsOfKey(tx, d.name, key); err != nil {
			return err
		}
	}
	return nil
}

// forEachChild calls fn for each run that stops with the given one.
func (e *Engine) forEachChild(tx *store.Tx, parent string, fn func(runRecord) error) error {
	entries, err := scanIndex(tx, runsByParent, store.Prefix(parent), noLimit)
	if err != nil {
		return err
	}
	return e.forEachListed(tx, runsByParent, entries, fn)
}

// forEachListed calls fn for the run of each entry, as it is by then.
func (e *Engine) forEachListed(tx *store.Tx, ix *store.Index[runRecord], entries []store.Entry, fn func(runRecord) error) error {
	for _, entry := range entries {
		r, err := e.loadRun(tx, entry.Key)
		switch {
		case errors.Is(err, ErrNotFound):
			err = ix.Drop(tx, entry)
		case err == nil:
			err = fn(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// stopRun stops a run, and the runs that stop with it.
func (e *Engine) stopRun(tx *store.Tx, r runRecord, reason *Failure) error {
	if err := e.stopOneRun(tx, r, reason); err != nil {
		return err
	}
	return e.forEachChild(tx, r.id, func(child runRecord) error {
		if child.Stopping || child.State.Ended() {
			return nil
		}
		child.StoppedWithParent = true
		return e.stopRun(tx, child, nil)
	})
}

// stopOneRun cancels the run's pass, if it has one. It then ends the run, or arranges for
// its OnStop to be called.
func (e *Engine) stopOneRun(tx *store.Tx, r runRecord, reason *Failure) error {
	e.dropParked(tx, r.id)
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
	r.CrashStreak = 0
	r.forgiveTries()
	if p != nil {
		// The pass queues the run for OnStop when it exits.
		r.PassLeaving = true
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
