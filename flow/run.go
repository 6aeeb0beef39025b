package flow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/records/store"
)

// On a standby, Run.Wait reads the run again after delays that double between these two.
const (
	firstPollDelay   = 5 * time.Millisecond
	longestPollDelay = 500 * time.Millisecond
)

// A Run is a handle on one run of a flow. Dropping it does not affect the run. It stays
// valid when another process becomes the leader.
type Run[Out any] struct {
	ID string

	engine *Engine
	future *resultFuture // nil unless the run was working when Start returned it
}

// A resultFuture hands the result of a pass directly to Run.Wait. Waiting for a run
// that needs only one pass then takes no read of the store.
type resultFuture struct {
	done   chan struct{}
	output json.RawMessage // nil unless the run succeeded in this pass
	once   sync.Once
}

// futureOf returns the future of a run's current pass, or nil if the run is not
// working. Call it inside Update.
func (e *Engine) futureOf(id string) *resultFuture {
	if p := e.passes[id]; p != nil {
		return p.future
	}
	return nil
}

// resolve completes the future. Only the first call has an effect.
func (f *resultFuture) resolve(output json.RawMessage) {
	f.once.Do(func() {
		f.output = output
		close(f.done)
	})
}

// Find returns one of the flow's runs by its id, or ErrNotFound.
func (f *Flow[In, Out]) Find(id string) (*Run[Out], error) {
	r, err := f.engine.viewRun(id)
	if err != nil {
		return nil, err
	}
	if r.Flow != f.def.name {
		return nil, fmt.Errorf("%w: %s belongs to flow %q", ErrNotFound, id, r.Flow)
	}
	return &Run[Out]{ID: id, engine: f.engine}, nil
}

// Wait waits until the run ends, ctx is done or the store is closed. It returns the
// run's result, or a *RunError if the run failed or was stopped.
func (run *Run[Out]) Wait(ctx context.Context) (Out, error) {
	var zero Out
	if s := scopeOf(ctx); s.pass != nil && s.try == nil {
		return zero, usageError("a flow cannot call Run.Wait, which is not durable: use Await")
	}
	output, err := run.waitForOutput(ctx)
	if err != nil {
		return zero, err
	}
	return decode[Out]("the run's result", output)
}

func (run *Run[Out]) waitForOutput(ctx context.Context) (json.RawMessage, error) {
	if run.future != nil {
		select {
		case <-run.future.done:
			if run.future.output != nil {
				return run.future.output, nil
			}
		case <-run.engine.db.Closed(): // waitForEnd reports it
		case <-ctx.Done(): // waitForEnd reports it, unless the run has ended
		}
	}
	r, err := run.engine.waitForEnd(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	if r.State != Succeeded {
		return nil, r.runError()
	}
	return r.Output, nil
}

// waitForEnd returns a run once it has ended.
func (e *Engine) waitForEnd(ctx context.Context, id string) (*runRecord, error) {
	// Subscribe before reading, so that an end between the two is not missed.
	ends := e.endWaiters.subscribe(id)
	defer e.endWaiters.unsubscribe(id, ends)
	for polls := 1; ; polls++ {
		termEnded, leads := e.db.Leading()
		r, err := e.viewRun(id)
		isShared := termEnded != nil || !leads
		mayRecover := isShared && !errors.Is(err, ErrNotFound) && !isDamaged(err)
		if r.State.Ended() || (err != nil && !mayRecover) {
			return &r, err
		}
		var poll <-chan time.Time // only the leader is told when a run ends
		if !leads || err != nil {
			poll = time.After(backoff.Delay(firstPollDelay, longestPollDelay, polls))
		}

		select {
		case ended := <-ends:
			if ended.ManualRetries < r.ManualRetries {
				// The notification came late, and is for a failure that has since been retried.
				return e.waitForEnd(ctx, id)
			}
			return ended, nil
		case <-poll:
		case <-termEnded:
		case <-e.db.Closed():
			return nil, store.ErrClosed
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (r *runRecord) runError() *RunError {
	err := &RunError{Run: r.id, Status: r.State, OnStopError: r.OnStopFailure}
	if r.Failure != nil {
		err.Failure = *r.Failure
	}
	return err
}

// endWaiters notifies the callers of Run.Wait in this process when their run ends.
type endWaiters struct {
	mu    sync.Mutex
	byRun map[string][]chan *runRecord
}

// subscribe returns a channel that gets the run when it next ends.
func (w *endWaiters) subscribe(id string) chan *runRecord {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byRun == nil {
		w.byRun = map[string][]chan *runRecord{}
	}
	c := make(chan *runRecord, 1)
	w.byRun[id] = append(w.byRun[id], c)
	return c
}

func (w *endWaiters) unsubscribe(id string, c chan *runRecord) {
	w.mu.Lock()
	defer w.mu.Unlock()
	remaining := slices.DeleteFunc(w.byRun[id], func(other chan *runRecord) bool { return other == c })
	if len(remaining) == 0 {
		delete(w.byRun, id)
		return
	}
	w.byRun[id] = remaining
}

func (w *endWaiters) notify(r *runRecord) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.byRun[r.id] {
		c <- r
	}
	delete(w.byRun, r.id)
}
