package flow

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/pager/pager/records/store"
)

// linger is how long a step's result may wait for the write that follows it, the
// next step's or the run's last, before it gets a write of its own.
const linger = 20 * time.Millisecond

// A pass is one call of a flow's function for one run.
//
// The pass's own goroutine owns the journal and makes every write. The function
// and each try run on other goroutines and only send it messages, so either can be
// abandoned at any moment and leave nothing half done.
type pass struct {
	engine *Engine
	shift  *shift
	flow   *definition
	id     string
	run    record // as it was admitted
	first  bool   // so it has no steps to read

	ctx        context.Context // ends on a stop, on a shutdown, and when the pass leaves
	cancel     context.CancelFunc
	calls      chan call
	left       chan struct{}          // closed when no more calls are answered
	atWork     atomic.Pointer[string] // the name of the step
	inTransact atomic.Bool
	stopped    atomic.Bool // set by the stop's write, so before it can cancel ctx

	timer    *time.Timer // bounds the try at work, or else the code between steps
	journal  journal
	died     bool            // the last pass died, and no step has been charged for it
	progress json.RawMessage // for OnStop, of the step that was stopped

	shortcut *shortcut
	current  record // only writes touch it
}

// An exit is how a pass leaves its run. It is called in the pass's last write.
type exit func(*store.Tx, record) error

// A call is a request from the flow's function. do returns nil to let the function
// go on, or the exit by which the pass leaves.
type call struct {
	do    func() exit
	reply chan<- error
}

func newPass(e *Engine, d *definition, r record, first bool) *pass {
	p := &pass{
		engine: e, shift: e.shift, flow: d, id: r.id, run: r, first: first,
		calls: make(chan call), left: make(chan struct{}), died: r.Deaths > 0, current: r,
		shortcut: &shortcut{over: make(chan struct{})},
	}
	p.ctx, p.cancel = context.WithCancel(e.shift.ctx)
	return p
}

func (p *pass) work() {
	defer p.shift.passes.Done()
	defer p.abort()
	how := p.prepare()
	if how == nil {
		how = p.play()
	}
	err := p.engine.insist(p.shift.ctx, func() error {
		return p.engine.db.Update(func(tx *store.Tx) error { return p.leave(tx, how) })
	})
	if err != nil {
		p.shift.unparked.Store(&err)
	}
}

// abort cancels the pass, and sends those who wait for its result to the store.
func (p *pass) abort() {
	p.cancel()
	p.shortcut.close(nil)
}

// prepare reads the journal. It returns an exit if the function cannot be called.
func (p *pass) prepare() exit {
	p.journal.size = len(p.run.Input)
	var damage error
	err := p.engine.insist(p.ctx, func() error {
		if p.first {
			return nil
		}
		err := p.engine.db.View(func(tx *store.Tx) error { return p.journal.load(tx, p.id) })
		if damaged(err) {
			damage, err = err, nil
		}
		return err
	})
	switch {
	case err != nil || p.ctx.Err() != nil || p.stopped.Load():
		return p.engine.requeue
	case p.run.overdue(): // and the clock has yet to see it
		return p.engine.stopOverdue
	case damage != nil:
		return p.fail(damage)
	case p.run.Deaths > 1: // it died again before it came to a step
		return p.retry(faultOf(errDied))
	}
	return nil
}

// play calls the flow's function and serves it until one of them leaves.
func (p *pass) play() exit {
	ctx, body := context.WithValue(p.ctx, scopeKey{}, scope{pass: p}), p.body()
	returned := launch(func() (json.RawMessage, error) { return body(ctx, p.run.Input) })
	how, unwinding := p.serve(returned)
	close(p.left)
	p.cancel()
	if unwinding { // its deferred calls should be over before the next pass begins
		within(p.engine.config.Grace, returned)
	}
	return how
}

func (p *pass) body() func(context.Context, json.RawMessage) (json.RawMessage, error) {
	if !p.run.Stopping {
		return p.flow.body
	}
	step := p.journal.interrupted(p.run.StopStep)
	p.progress = step.Progress
	return func(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
		if p.flow.onStop == nil {
			return nil, nil
		}
		return nil, p.flow.onStop(ctx, input, Stop{Step: step.Name, Reason: p.run.Failure})
	}
}

// serve answers the function's calls. It returns how the pass leaves, and whether
// the function is now on its way out.
func (p *pass) serve(returned <-chan result) (how exit, unwinding bool) {
	timeout := p.flow.retries.timeout
	p.timer = time.NewTimer(timeout)
	defer p.timer.Stop()
	idle := time.NewTimer(linger)
	defer idle.Stop()
	for {
		select {
		case c := <-p.calls:
			if how := c.do(); how != nil {
				return how, true
			}
			c.reply <- nil
			p.timer.Reset(timeout)
			idle.Reset(linger)
		case <-idle.C:
			if !p.flush() {
				return p.engine.requeue, true
			}
			p.timer.Reset(timeout) // a wait for the store is not the function's time
		case r := <-returned:
			return p.conclude(r), false
		case <-p.timer.C:
			return p.conclude(result{fault: faultOf(timedOut("the code between two steps", timeout))}), false
		case <-p.ctx.Done():
			return p.engine.requeue, true
		}
	}
}
