package flow

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/pager/pager/records/store"
)

// A Run is a handle on one run of a flow. Dropping it does not affect the run.
type Run[Out any] struct {
	ID string

	engine *Engine
	first  *shortcut // if the start found the run in memory
}

// A shortcut hands the result of a pass to the Runs that were made during it, so
// that waiting for a run that needs only one pass takes no read.
type shortcut struct {
	over   chan struct{}
	output json.RawMessage // if the run succeeded
	once   sync.Once
}

// shortcut returns that of a run's pass, if it has one. Call it inside a write.
func (e *Engine) shortcut(id string) *shortcut {
	if p := e.live[id]; p != nil {
		return p.shortcut
	}
	return nil
}

func (s *shortcut) close(output json.RawMessage) {
	s.once.Do(func() {
		s.output = output
		close(s.over)
	})
}

// Find returns one of the flow's runs by its id, or ErrNotFound.
func (f *Flow[In, Out]) Find(id string) (*Run[Out], error) {
	r, err := f.engine.view(id)
	if err != nil {
		return nil, err
	}
	if r.Flow != f.def.name {
		return nil, fmt.Errorf("%w: %s belongs to flow %q", ErrNotFound, id, r.Flow)
	}
	return &Run[Out]{ID: id, engine: f.engine}, nil
}

// Wait waits until the run or ctx ends, or the store is closed. It returns the
// run's result, or a *RunError if the run failed or was stopped.
func (run *Run[Out]) Wait(ctx context.Context) (Out, error) {
	var zero Out
	if s := scopeOf(ctx); s.pass != nil && s.try == nil {
		return zero, misuse("a flow cannot call Run.Wait, which is not durable: use Invoke")
	}
	output, err := run.output(ctx)
	if err != nil {
		return zero, err
	}
	return decode[Out]("the run's result", output)
}

func (run *Run[Out]) output(ctx context.Context) (json.RawMessage, error) {
	if run.first != nil {
		select {
		case <-run.first.over:
			if run.first.output != nil {
				return run.first.output, nil
			}
		case <-run.engine.db.Closed():
		case <-ctx.Done():
		}
	}
	r, err := run.engine.ending(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	if r.State != Succeeded {
		return nil, r.runError()
	}
	return r.Output, nil
}

// ending returns a run once it has ended.
func (e *Engine) ending(ctx context.Context, id string) (*record, error) {
	ended := e.endings.subscribe(id)
	defer e.endings.cancel(id, ended)
	r, err := e.view(id)
	if err != nil || r.State.Ended() {
		return &r, err
	}
	select {
	case last := <-ended:
		if last.Retried < r.Retried { // late news of a failure that has since been retried
			return e.ending(ctx, id)
		}
		return last, nil
	case <-e.db.Closed():
		return nil, store.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *record) runError() *RunError {
	err := &RunError{Run: r.id, Status: r.State}
	if r.Failure != nil {
		err.Failure = *r.Failure
	}
	return err
}

func (e *Engine) view(id string) (r record, err error) {
	err = e.db.View(func(tx *store.Tx) error {
		r, err = read(tx, id)
		return err
	})
	return r, err
}

// endings tells those who wait in this process that a run has ended.
type endings struct {
	mu      sync.Mutex
	waiting map[string][]chan *record
}

func (en *endings) subscribe(id string) chan *record {
	en.mu.Lock()
	defer en.mu.Unlock()
	if en.waiting == nil {
		en.waiting = map[string][]chan *record{}
	}
	c := make(chan *record, 1)
	en.waiting[id] = append(en.waiting[id], c)
	return c
}

func (en *endings) cancel(id string, c chan *record) {
	en.mu.Lock()
	defer en.mu.Unlock()
	if rest := slices.DeleteFunc(en.waiting[id], func(o chan *record) bool { return o == c }); len(rest) > 0 {
		en.waiting[id] = rest
	} else {
		delete(en.waiting, id)
	}
}

func (en *endings) announce(r *record) {
	en.mu.Lock()
	defer en.mu.Unlock()
	for _, c := range en.waiting[r.id] {
		c <- r
	}
	delete(en.waiting, r.id)
}
