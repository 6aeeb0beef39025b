package flow

import (
	"errors"
	"fmt"

	"github.com/pager/pager/records/store"
)

// A Stop tells OnStop how the run was stopped. [Progress] reads what the step
// had saved.
type Stop struct {
	// Step is the step that was at work or waiting, or "" if none was.
	Step string
	// Reason is nil unless the run passed its FinishTimeout.
	Reason *Failure
}

// Stop stops a run, and cancels the context of its step at work. A run with an
// OnStop is Stopping until that ends, or until it is stopped a second time. For a
// run that has ended Stop returns ErrEnded.
func (e *Engine) Stop(id string) error {
	return e.change(id, func(tx *store.Tx, r record) (refusal, err error) {
		if r.State.Ended() {
			return fmt.Errorf("%w: it %s", ErrEnded, r.State.past()), nil
		}
		return nil, e.stop(tx, r, nil)
	})
}

// StopIn stops the flow's runs of a key that are under way, inside the caller's
// Update, and returns how many there were.
func (f *Flow[In, Out]) StopIn(tx *store.Tx, key string) (int, error) {
	if err := tx.Writable(); err != nil {
		return 0, err
	}
	return f.engine.stopKey(tx, f.def.name, key)
}

// stopKey does not use visit, which would pass over a run that an earlier stop
// has moved up.
func (e *Engine) stopKey(tx *store.Tx, flow, key string) (stopped int, err error) {
	entries, err := take(tx, byKey.Index, underWay(flow, key), -1)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		r, err := e.load(tx, entry.Key)
		if errors.Is(err, ErrNotFound) {
			err = byKey.Drop(tx, entry)
		} else if err == nil && !r.Stopping && !r.State.Ended() {
			stopped++
			err = e.stop(tx, r, nil)
		}
		if err != nil {
			return 0, err
		}
	}
	return stopped, nil
}

func (e *Engine) stop(tx *store.Tx, r record, reason *Failure) error {
	p := e.live[r.id]
	if p != nil {
		was := p.stopped.Swap(true)
		tx.OnRollback(func() { p.stopped.Store(was) })
		tx.AfterCommit(p.abort)
	}
	if r.Stopping {
		return e.end(tx, r, Stopped)
	}
	if err := e.closeBatch(tx, &r); err != nil {
		return err
	}
	r.Failure = reason
	if !r.Rules.OnStop {
		return e.end(tx, r, Stopped)
	}
	r.Stopping, r.Deadline, r.Deaths = true, 0, 0
	r.forgive()
	if p != nil { // its OnStop follows when this pass has left
		r.Leaving = true
		if step := p.atWork.Load(); step != nil {
			r.StopStep = *step
		}
		return e.save(tx, &r)
	}
	if err := e.seat(tx, r); err != nil {
		return err
	}
	return e.makeWay(tx, &r)
}

func (e *Engine) stopOverdue(tx *store.Tx, r record) error {
	return e.stop(tx, r, &Failure{Name: NameFunctionTimeout, Message: "the run did not finish within its FinishTimeout"})
}

// Retry takes up a failed run again, from the step that failed it and with all of
// that step's tries. Finished steps do not run again. For a run that cannot be
// taken up it returns ErrCannotRetry.
func (e *Engine) Retry(id string) error {
	return e.change(id, func(tx *store.Tx, r record) (refusal, err error) {
		switch {
		case r.State != Failed:
			return fmt.Errorf("%w: only a failed run can be retried, and run %s %s", ErrCannotRetry, id, r.status().past()), nil
		case r.Input == nil:
			return fmt.Errorf("%w: the input of run %s was lost", ErrCannotRetry, id), nil
		}
		if other, err := e.joined(tx, &r); other != "" || err != nil {
			return fmt.Errorf("%w while run %s of the same key is under way", ErrCannotRetry, other), err
		}
		if err := reopenStep(tx, id, r.Culprit); err != nil {
			return nil, err
		}
		r.Failure, r.Ended, r.Attempts, r.Culprit, r.Untold = nil, 0, 0, 0, false
		r.Deaths, r.Pardoned = min(r.Deaths, 1), r.Deaths > 0 // a step may have yet to learn that it died
		r.Retried++
		r.forgive()
		return nil, e.advance(tx, r, stageKey)
	})
}

func reopenStep(tx *store.Tx, id string, position int) error {
	if position == 0 {
		return nil
	}
	s, err := steps.Get(tx, stepKey(id, position))
	if err != nil {
		return err
	}
	s.Ended, s.Failure, s.Until, s.Await = 0, nil, 0, nil
	s.forgive()
	return steps.Put(tx, stepKey(id, position), s)
}

// change calls fn with a run, in a write. A refusal is returned without undoing
// the write, which may have salvaged the run.
func (e *Engine) change(id string, fn func(*store.Tx, record) (refusal, err error)) error {
	var refusal error
	err := e.db.Update(func(tx *store.Tx) error {
		if _, err := read(tx, id); errors.Is(err, ErrNotFound) {
			return err
		}
		r, err := e.load(tx, id)
		if err == nil {
			refusal, err = fn(tx, r)
		}
		return err
	})
	if err != nil {
		return err
	}
	return refusal
}

// past words a status to follow "the run".
func (s Status) past() string {
	switch s {
	case Succeeded, Failed:
		return string(s)
	case Stopped:
		return "was stopped"
	}
	return "is " + string(s)
}
