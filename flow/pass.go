package flow

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pager/pager/records/store"
)

// flushDelay is the longest that a step's result stays unsaved. Usually the next step
// or the end of the pass comes sooner, and its transaction saves the result.
const flushDelay = 20 * time.Millisecond

var errRunStopped = errors.New("the run has been stopped")

// A pass is one call of a flow's function, or of its OnStop, for one run.
//
// The pass goroutine owns the history and saves it. The flow's function and each try
// run on other goroutines and only send it messages. So the pass can abandon them at
// any moment, and nothing is left half done.
type pass struct {
	// These fields do not change once the flow's function has been called.

	engine       *Engine
	group        *passGroup
	def          *definition
	runID        string
	initial      *runRecord                 // the run as it was when the pass began
	isFirst      bool                       // this is the run's first pass, so it has no steps to load
	stopProgress json.RawMessage            // in OnStop, the progress of the step that was stopped
	stopResults  map[string]json.RawMessage // in OnStop, the last result of each of the flow's steps
	future       *resultFuture

	// These fields are shared between goroutines.

	ctx         context.Context // cancelled by a stop, a shutdown or the end of the pass
	cancel      context.CancelFunc
	calls       chan call
	resumed     chan struct{}          // tells a parked pass that it has a slot again
	exited      chan struct{}          // closed when the pass no longer answers calls
	workingStep atomic.Pointer[string] // the name of the step whose try is running, or nil
	inTransact  atomic.Bool            // the function of a Transact is running
	stopped     atomic.Bool            // set inside the stop's transaction, before ctx is cancelled

	// These fields belong to the pass goroutine.

	timeout *time.Timer // limits the running try, or else the code between steps
	history history
	// hasOwnDeadline says that the flow has put a deadline on the context of its current
	// step. A replay would renew that, so the pass does not stay through a wait.
	hasOwnDeadline bool
	children       int // how many runs the last Map had, which a replay would read again
	outputBytes    int // the size of the flow's result, once it has returned
	// crashPending says that the process crashed during the previous pass, and that the
	// crash has not yet been counted against a step.
	crashPending bool
	survived     bool // the pass has got past the point of the last crash
	isolated     bool // the pass holds a part of passGroup.isolation

	// latest is the run as it was last saved. It is used only inside db.Update.
	latest runRecord
}

// A call is a message from the flow's function to the pass goroutine.
type call struct {
	fn    func() exitFunc // runs on the pass goroutine
	reply chan<- error    // gets no answer if fn ends the pass
}

func newPass(e *Engine, d *definition, r runRecord, isFirst bool) *pass {
	ctx, cancel := context.WithCancel(e.group.workCtx)
	return &pass{
		engine:       e,
		group:        e.group,
		def:          d,
		runID:        r.id,
		initial:      r.stored,
		isFirst:      isFirst,
		future:       &resultFuture{done: make(chan struct{})},
		ctx:          ctx,
		cancel:       cancel,
		calls:        make(chan call),
		resumed:      make(chan struct{}, 1),
		exited:       make(chan struct{}),
		crashPending: r.Crashes > 0,
		latest:       r,
	}
}

// execute is the pass goroutine.
func (p *pass) execute() {
	defer p.group.wg.Done()
	defer p.abort()
	defer p.endIsolation()
	exit := p.prepare()
	if exit == nil {
		exit = p.callFlow()
	}
	size := p.history.changedBytes() + len(p.initial.Input) + p.outputBytes
	err := p.engine.retryStore(p.group.ctx, func() error {
		return p.engine.db.UpdateLarge(size, func(tx *store.Tx) error { return p.saveExit(tx, exit) })
	})
	if err != nil {
		p.group.saveErr.Store(&err)
	}
}

// abort cancels the pass. Callers of Run.Wait then look for the result in the store.
func (p *pass) abort() {
	p.cancel()
	p.future.resolve(nil)
}

// prepare loads the history. It returns an exit if the flow's function must not be called.
func (p *pass) prepare() exitFunc {
	p.history.size = len(p.initial.Input)
	var damageErr error
	loaded := p.isFirst || p.view(func(tx *store.Tx) error {
		err := p.history.load(tx, p.runID)
		if isDamaged(err) {
			damageErr = err
			return nil // retrying would not help
		}
		return err
	})
	switch {
	case !loaded, p.ctx.Err() != nil, p.stopped.Load():
		return p.engine.requeue
	case p.initial.overdue(): // its timer has not fired yet
		return p.engine.stopOverdue
	case damageErr != nil:
		return p.exitFailed(damageErr)
	case p.initial.Crashes > 1:
		// The process crashed again before the pass reached a step, so the crash counts
		// against the code between steps.
		return p.exitFailedTry(errorInfoOf(errCrashed))
	case p.initial.isSuspect() && !p.isolate():
		return p.engine.requeue
	}
	return nil
}

// view calls fn inside View until that succeeds, and reports whether the pass may continue.
func (p *pass) view(fn func(*store.Tx) error) bool {
	return p.engine.retryStore(p.ctx, func() error { return p.engine.db.View(fn) }) == nil
}

// callFlow calls the flow's function on another goroutine, and answers its calls until
// the pass has to exit.
func (p *pass) callFlow() exitFunc {
	ctx := context.WithValue(p.ctx, scopeKey{}, scope{pass: p})
	body := p.def.body
	if p.initial.Stopping {
		body = p.onStopBody()
	}
	done := launch(func() (json.RawMessage, error) { return body(ctx, p.initial.Input) })
	exit, unwinding := p.serveCalls(done)
	close(p.exited)
	p.cancel()
	if unwinding {
		// Let the function's deferred calls finish before the next pass can begin.
		waitForResult(done, p.engine.config.Grace)
	}
	return exit
}

// onStopBody returns the function that the pass of a stopping run calls in place of
// the flow's function.
func (p *pass) onStopBody() func(context.Context, json.RawMessage) (json.RawMessage, error) {
	step := p.history.stoppedStep(p.initial.StopStep)
	p.stopProgress = step.Progress
	p.stopResults = p.history.results()
	return func(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
		if p.def.onStop == nil { // the program has dropped its OnStop since the run started
			return nil, nil
		}
		return nil, p.def.onStop(ctx, input, Stop{Step: step.Name, Reason: p.initial.Failure})
	}
}

// serveCalls answers the calls of the flow's function until the pass has to exit.
// unwinding says that the function is still running but is expected to end soon. It is
// false if the function has returned, and if it is stuck.
func (p *pass) serveCalls(done <-chan result) (exit exitFunc, unwinding bool) {
	limit := p.def.retry.timeout
	p.timeout = time.NewTimer(limit)
	defer p.timeout.Stop()
	flushTimer := time.NewTimer(math.MaxInt64) // set once a step has changed
	defer flushTimer.Stop()
	for {
		select {
		case c := <-p.calls:
			if exit := c.fn(); exit != nil {
				return exit, true
			}
			c.reply <- nil
			p.timeout.Reset(limit)
			if at := p.history.flushAt(); at != never {
				flushTimer.Reset(time.Duration(at - now()))
			}
		case <-flushTimer.C:
			if !p.flush() {
				return p.engine.requeue, true
			}
			p.timeout.Reset(limit) // time spent waiting for the store does not count
		case res := <-done:
			p.outputBytes = len(res.value)
			return p.exitForResult(res), false
		case <-p.timeout.C:
			err := timeoutError("the code between two steps", limit)
			return p.exitForResult(result{err: errorInfoOf(err)}), false
		case <-p.ctx.Done():
			return p.engine.requeue, true
		}
	}
}

// call runs fn on the pass goroutine. It is called from the flow's function.
//
// If the pass exits, call does not return but ends the calling goroutine. It uses
// runtime.Goexit, because a recover in the flow's function would swallow a panic.
func (p *pass) call(fn func() exitFunc) error {
	if p.inTransact.Load() {
		// The pass goroutine is waiting for our caller, so a send would deadlock.
		return usageError("a step is inside Transact: call it from the flow's function, or use StartIn or EmitIn")
	}
	reply := make(chan error, 1)
	select {
	case p.calls <- call{fn: fn, reply: reply}:
	case <-p.exited:
		runtime.Goexit()
	}
	var err error
	select {
	case err = <-reply:
	case <-p.exited:
		runtime.Goexit()
	}
	return err
}

// update saves the changed steps and calls fn, in one transaction. If the run has been
// stopped, it does neither, cancels the pass and returns errRunStopped.
func (p *pass) update(fn func(*store.Tx) error) error {
	err := p.engine.db.UpdateLarge(p.history.changedBytes(), func(tx *store.Tx) error {
		r := p.latest
		if r.State.Ended() || r.PassLeaving {
			return errRunStopped
		}
		if p.forgetCrashes(&r) {
			if err := p.engine.saveRun(tx, &r); err != nil {
				return err
			}
		}
		if err := p.history.saveChanged(tx, p.runID); err != nil {
			return err
		}
		return fn(tx)
	})
	if errors.Is(err, errRunStopped) {
		p.cancel()
	}
	if err != nil {
		return err
	}
	p.history.changed = p.history.changed[:0]
	if p.survived {
		p.endIsolation()
	}
	return nil
}

// flush saves the changed steps, and reports whether the pass may continue.
func (p *pass) flush() bool {
	if len(p.history.changed) == 0 {
		return p.ctx.Err() == nil
	}
	err := p.engine.retryStore(p.ctx, func() error {
		return p.update(func(*store.Tx) error { return nil })
	})
	return err == nil && p.ctx.Err() == nil
}

// waitUntilWritable waits until a step's result could be saved, and reports whether the
// pass may continue. A successful flush does not prove that: on a full disk, a small
// write may still fit.
func (p *pass) waitUntilWritable() bool {
	err := p.engine.retryStore(p.ctx, p.engine.db.CheckWritable)
	return err == nil && p.ctx.Err() == nil
}
