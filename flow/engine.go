package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/records/store"
)

// Config holds an engine's settings. A field that is not above zero has its default.
type Config struct {
	// Logger hears of failed tries, failed runs and trouble with the store. The
	// default is slog.Default().
	Logger *slog.Logger
	// Max is how many runs of all flows work at once, 1,000 by default.
	Max int
	// KeepRuns is how long an ended run is kept, 7 days by default.
	KeepRuns time.Duration
	// KeepEvents is how long an event is kept for a run that has yet to reach its
	// wait, 24 hours by default.
	KeepEvents time.Duration
	// Grace is how long a step has to return once a stop or a shutdown has
	// cancelled its context, 3 seconds by default.
	Grace time.Duration
}

// An Engine runs flows. It is safe for concurrent use. A database may have only
// one engine that starts, stops or runs anything at a time.
type Engine struct {
	db      *store.DB
	config  Config
	log     *slog.Logger
	catalog catalog
	alarm   alarm
	endings endings
	running atomic.Bool

	// Only functions inside db.Update touch these, so they need no lock.
	shift    *shift
	live     map[string]*pass
	working  int
	turn     int // the next flow to be offered a free seat
	sequence int64
	lineage  []string // of the run whose Transact is being called
}

// A shift is one call of Run.
type shift struct {
	ctx      context.Context
	passes   sync.WaitGroup
	unparked atomic.Pointer[error] // why a pass could not save its run
}

// New returns an engine on db. Runs can be started, stopped and inspected at
// once; they work while [Engine.Run] does.
func New(db *store.DB, config Config) *Engine {
	config.Max = cmp.Or(max(config.Max, 0), 1000)
	config.KeepRuns = cmp.Or(max(config.KeepRuns, 0), 7*24*time.Hour)
	config.KeepEvents = cmp.Or(max(config.KeepEvents, 0), 24*time.Hour)
	config.Grace = cmp.Or(max(config.Grace, 0), 3*time.Second)
	return &Engine{
		db:     db,
		config: config,
		log:    cmp.Or(config.Logger, slog.Default()),
		alarm:  alarm{earlier: make(chan struct{}, 1)},
	}
}

// Run works on runs until ctx ends. It then cancels the steps at work, parks
// their runs at no cost in tries, and returns nil, or an error if that could not
// be saved. It waits out a store that cannot write, but not one that is closed.
func (e *Engine) Run(ctx context.Context) error {
	if !e.running.CompareAndSwap(false, true) {
		return errors.New("the engine is already running: call Run once")
	}
	defer e.running.Store(false)
	ctx, cancel := context.WithCancel(ctx)
	s := &shift{ctx: ctx}
	err := e.work(s)
	if ctx.Err() != nil {
		err = nil
	}
	cancel()
	// Once this write has had its turn, no other can still be admitting a run.
	_ = e.db.Update(func(*store.Tx) error { e.shift = nil; return nil })
	s.passes.Wait()
	if unparked := s.unparked.Load(); err == nil && unparked != nil {
		err = fmt.Errorf("park a run: %w", *unparked)
	}
	return err
}

func (e *Engine) work(s *shift) error {
	resume := func() error { return e.db.Update(func(tx *store.Tx) error { return e.resume(tx, s) }) }
	if err := e.insist(s.ctx, resume); err != nil {
		return err
	}
	if err := e.insist(s.ctx, e.markOrphans); err != nil {
		return err
	}
	return e.keepTime(s.ctx)
}

// resume queues again the runs that were working when the last process died,
// and opens the shift.
func (e *Engine) resume(tx *store.Tx, s *shift) error {
	e.emptySeats()
	all, err := shelves(tx, byStatus, "")
	if err != nil {
		return err
	}
	for _, shelf := range all {
		if status := shelfStatus(shelf); status != Working && status != Stopping {
			continue
		}
		_, err := e.visit(tx, byStatus, store.Prefix(shelf), -1, func(r record) error {
			if r.State != Working {
				return nil
			}
			if !r.Leaving { // or its OnStop would be charged with a try that it never had
				r.Deaths, r.Pardoned = r.Deaths+1, false
			}
			return e.advance(tx, r, stageSeat)
		})
		if err != nil {
			return err
		}
	}
	set(tx, &e.shift, s)
	return e.fill(tx)
}

// insist repeats an attempt on the store until it succeeds, ctx ends or the
// store is closed. It makes at least one.
func (e *Engine) insist(ctx context.Context, attempt func() error) error {
	for failures := 1; ; failures++ {
		err := attempt()
		if err == nil || ctx.Err() != nil || errors.Is(err, store.ErrClosed) {
			return err
		}
		e.log.Error("flow cannot use the store and will try again", "error", err)
		_ = backoff.Sleep(ctx, backoff.Delay(100*time.Millisecond, 5*time.Second, failures)) // if ctx ends, one last attempt follows
	}
}
