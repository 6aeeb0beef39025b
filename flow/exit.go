package flow

import (
	"errors"

	"github.com/pager/pager/records/store"
)

var errHalted = errors.New("the run has been stopped")

// write saves the unsaved steps, along with whatever fn writes. It refuses if
// the run has been stopped.
func (p *pass) write(fn func(*store.Tx) error) error {
	err := p.engine.db.Update(func(tx *store.Tx) error {
		r := p.current
		if r.State.Ended() || r.Leaving {
			return errHalted
		}
		if r.Deaths > 0 && !p.died {
			r.Deaths = 0
			if err := p.engine.save(tx, &r); err != nil {
				return err
			}
		}
		if err := p.journal.save(tx, p.id); err != nil {
			return err
		}
		return fn(tx)
	})
	if err == nil {
		p.journal.unsaved = p.journal.unsaved[:0]
	} else if errors.Is(err, errHalted) {
		p.cancel()
	}
	return err
}

// flush makes the finished steps durable, and reports whether the pass may go on.
func (p *pass) flush() bool {
	if len(p.journal.unsaved) == 0 {
		return p.ctx.Err() == nil
	}
	err := p.engine.insist(p.ctx, func() error { return p.write(func(*store.Tx) error { return nil }) })
	return err == nil && p.ctx.Err() == nil
}

// awaitWritable holds a step back while its result could not be saved, and reports
// whether the pass may go on. On a full disk the small write before a step may fit.
func (p *pass) awaitWritable() bool {
	err := p.engine.insist(p.ctx, p.engine.db.CheckWritable)
	return err == nil && p.ctx.Err() == nil
}

// leave is the pass's last write. A stop that came meanwhile overrules its exit.
func (p *pass) leave(tx *store.Tx, how exit) error {
	if err := p.journal.save(tx, p.id); err != nil {
		return err
	}
	return p.engine.unseat(tx, p, func(r record) error {
		switch {
		case r.State.Ended():
			return nil
		case r.Leaving:
			return p.engine.seat(tx, r)
		case !p.died:
			r.Deaths = 0
		}
		return how(tx, r)
	})
}

// conclude returns the exit for a function that has come back.
func (p *pass) conclude(res result) exit {
	if p.ctx.Err() != nil { // whatever it returned may be only the cancellation
		return p.engine.requeue
	}
	// A failure leaves a death uncharged: the step that died may be still ahead.
	switch {
	case res.fault == nil:
		p.died = false
		return func(tx *store.Tx, r record) error {
			if r.Stopping {
				return p.engine.end(tx, r, Stopped)
			}
			r.Output = res.value
			tx.AfterCommit(func() { p.shortcut.close(res.value) })
			return p.engine.end(tx, r, Succeeded)
		}
	case res.fault.step != nil:
		return p.failByStep(res.fault)
	}
	return p.retry(res.fault)
}

// failByStep fails the run with the StepError that left its function.
func (p *pass) failByStep(f *fault) exit {
	step := f.step
	failure := &Failure{Name: step.Name, Message: f.Message, Stack: step.Stack, Step: step.Step}
	if f.Message == step.Error() {
		failure.Message = step.Message
	}
	return func(tx *store.Tx, r record) error {
		r.Attempts, r.Culprit = step.Tries, step.position
		return p.engine.giveUp(tx, r, failure)
	}
}

// retry counts a failed try of the code between steps.
func (p *pass) retry(f *fault) exit {
	return func(tx *store.Tx, r record) error {
		r.Deaths = min(r.Deaths, 1)
		if next, ok := r.fail(f, p.flow.retries); ok {
			tx.AfterCommit(func() { p.logTry("", f) })
			return p.sleep(next)(tx, r)
		}
		r.Attempts = r.counted()
		if s := p.journal.lastLost; s != nil { // the function put its error in other words
			r.Culprit = s.position
		}
		return p.engine.giveUp(tx, r, &f.Failure)
	}
}

func (p *pass) fail(cause error) exit {
	return func(tx *store.Tx, r record) error { return p.engine.fail(tx, r, cause) }
}

func (p *pass) sleep(until instant) exit {
	return func(tx *store.Tx, r record) error {
		r.State, r.Wake = Sleeping, until
		return p.engine.save(tx, &r)
	}
}

func (p *pass) logTry(step string, f *fault) {
	p.engine.log.Warn("try failed", "flow", p.flow.name, "run", p.id, "step", step, "name", f.Name, "error", f.Message)
}
