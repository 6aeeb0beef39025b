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

	"golang.org/x/sync/semaphore"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/records/store"
)

// Config holds an engine's settings. A field that is zero or negative gets its default.
type Config struct {
	// Logger receives failed tries, failed runs and errors of the store. The default
	// is slog.Default().
	Logger *slog.Logger
	// Max is how many runs of all flows work at once, 1,000 by default.
	Max int
	// KeepRuns is how long an ended run is kept, 7 days by default.
	KeepRuns time.Duration
	// KeepEvents is the least time that an event is kept, 24 hours by default. It is kept
	// longer while a run that was started before it may still come to [Event.Wait].
	KeepEvents time.Duration
	// Grace is how long a step has to return after a stop or a shutdown has cancelled
	// its context, 3 seconds by default.
	Grace time.Duration
	// Drain is how long the steps that are working at a shutdown have to finish before their
	// contexts are cancelled. No step begins meanwhile. By default they are cancelled at once.
	Drain time.Duration
	// AroundTry is called for each try of a step, for metrics and tracing. It should call try
	// once, with ctx or a context derived from it, and gets the error that the step returned.
	AroundTry func(ctx context.Context, info TryInfo, try func(context.Context) error)
}

// An Engine runs flows. It is safe for concurrent use. A process has one engine for a
// database. Of the processes that share a PostgreSQL database, one leads and does the work,
// and the others send it their starts, emits and stops.
type Engine struct {
	db         *store.DB
	config     Config
	log        *slog.Logger
	registry   registry
	timerLoop  timerLoop
	endWaiters endWaiters
	running    atomic.Bool

	slotsFull     atomic.Bool // Config.Max runs are working
	parkedBytes   atomic.Int64
	clampWarnings sync.Map

	// The fields below are used only inside db.Update, so they need no lock.

	group          *passGroup            // nil unless Run is at work
	passes         map[string]*pass      // of the working runs, by run id
	parked         map[string]*pass      // of the sleeping runs that have stayed in memory, by run id
	busyQueues     map[string]*busyQueue // by queue key
	tallies        map[string]*tally     // the rows of flow.counts, by flow
	slotsInUse     int                   // by all flows together
	nextFlow       int                   // index of the flow that is offered the next free slot
	lastSequence   int64                 // the last number that nextSequence returned
	transactOrigin origin                // the run whose Transact function is being called
}

// A passGroup tracks the passes of one term, which is one time that the engine leads.
type passGroup struct {
	ctx       context.Context     // done when the shutdown begins
	workCtx   context.Context     // done Config.Drain later
	isolation *semaphore.Weighted // limits the suspects that work: see crash.go
	wg        sync.WaitGroup
	saveErr   atomic.Pointer[error] // set if a pass could not save its run at shutdown
}

// New returns an engine on db. Runs can be started, stopped and inspected at once,
// but they make progress only during [Engine.Run].
func New(db *store.DB, config Config) *Engine {
	log := cmp.Or(config.Logger, slog.Default())
	if config.Max < 0 || min(config.KeepRuns, config.KeepEvents, config.Grace, config.Drain) < 0 {
		log.Warn("a field of flow.Config is negative, and gets its default")
	}
	config.Max = positiveOr(config.Max, 1000)
	config.KeepRuns = positiveOr(config.KeepRuns, 7*24*time.Hour)
	config.KeepEvents = positiveOr(config.KeepEvents, 24*time.Hour)
	config.Grace = positiveOr(config.Grace, 3*time.Second)
	return &Engine{
		db:         db,
		config:     config,
		log:        log,
		busyQueues: map[string]*busyQueue{},
		tallies:    map[string]*tally{},
		timerLoop:  timerLoop{wakeup: make(chan struct{}, 1)},
	}
}

func positiveOr[T int | time.Duration](value, fallback T) T {
	if value > 0 {
		return value
	}
	return fallback
}

// Run executes runs until ctx is done. After [Config.Drain] it cancels the steps that
// are working, and saves their runs for the next call. A try that is cancelled in this way does
// not count as failed. Run returns nil, or an error if a run could not be saved.
//
// On a database that several processes share, Run works whenever this one leads. While
// the store cannot write, Run keeps retrying. Closing the store shuts the engine down in
// the same way as ctx does, and Run then returns [store.ErrClosed].
func (e *Engine) Run(ctx context.Context) error {
	if !e.running.CompareAndSwap(false, true) {
		return errors.New("the engine is already running: call Run once")
	}
	defer e.running.Store(false)
	e.forgetTerm()
	return e.db.Lead(ctx, e.runTerm)
}

// runTerm executes runs until ctx is done, as it also is when the lead is lost.
func (e *Engine) runTerm(ctx context.Context) error {
	defer e.forgetTerm()
	var server sync.WaitGroup
	defer server.Wait()
	ctx, cancel := context.WithCancel(ctx)
	workCtx, cancelWork := e.outlastByDrain(ctx)
	defer cancelWork()
	server.Go(func() { e.serveRequests(workCtx) })

	group := &passGroup{ctx: ctx, workCtx: workCtx, isolation: semaphore.NewWeighted(maxSuspects)}
	err := e.runUntilDone(group)
	if ctx.Err() != nil {
		err = nil // a shutdown is not an error
	}
	cancel()

	// Updates run one at a time, so after this one none can still be adding a pass to
	// the group. It fails only if the store is unusable, and then no pass can start.
	_ = e.db.Update(func(*store.Tx) error {
		e.group = nil
		return nil
	})
	group.wg.Wait()
	if err != nil {
		return err
	}
	if saveErr := group.saveErr.Load(); saveErr != nil {
		return fmt.Errorf("save a run at shutdown: %w", *saveErr)
	}
	return nil
}

// forgetTerm drops what the engine remembers of the store, which another leader may change.
func (e *Engine) forgetTerm() {
	err := e.db.Update(func(*store.Tx) error {
		e.clearMemory()
		return nil
	})
	if errors.Is(err, store.ErrNotLeader) {
		e.clearMemory() // no Update can run before this engine's next term
	}
}

func (e *Engine) clearMemory() {
	e.resetSlots()
	clear(e.busyQueues)
	clear(e.tallies)
	e.lastSequence = 0
}

// outlastByDrain returns a context that is done Config.Drain after ctx, or when the lead is lost.
func (e *Engine) outlastByDrain(ctx context.Context) (context.Context, context.CancelFunc) {
	termEnded, leads := e.db.Leading()
	if e.config.Drain <= 0 || !leads {
		return context.WithCancel(ctx)
	}
	workCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		defer cancel()
		select {
		case <-time.After(e.config.Drain):
		case <-workCtx.Done():
		case <-termEnded: // no result could be saved
		}
	})
	return workCtx, cancel
}

func (e *Engine) runUntilDone(group *passGroup) error {
	err := e.retryStore(group.ctx, func() error {
		return e.db.Update(func(tx *store.Tx) error { return e.resume(tx, group) })
	})
	if err != nil {
		return err
	}
	if err := e.retryStore(group.ctx, e.setOrphanTimers); err != nil {
		return err
	}
	return e.runTimers(group.ctx)
}

// resume queues the runs that were working when the previous process crashed, and
// then begins to give out slots.
func (e *Engine) resume(tx *store.Tx, group *passGroup) error {
	e.clearMemory()
	if err := storeMissingTallies(tx); err != nil {
		return err
	}
	if err := e.requeueCrashed(tx); err != nil {
		return err
	}
	setInTx(tx, &e.group, group)
	return e.fillSlots(tx)
}

// retryStore calls op until it succeeds, ctx is done or the store is closed. It calls
// op at least once, even if ctx is done already.
func (e *Engine) retryStore(ctx context.Context, op func() error) error {
	for failures := 1; ; failures++ {
		err := op()
		if err == nil || ctx.Err() != nil || errors.Is(err, store.ErrClosed) {
			return err
		}
		e.log.Error("flow cannot use the store and will try again", "error", err)
		delay := backoff.Delay(100*time.Millisecond, 5*time.Second, failures)
		_ = backoff.Sleep(ctx, delay) // if ctx ends during the sleep, op gets one last call
	}
}

// setInTx sets a variable that is used only inside db.Update, and restores its old
// value if tx is rolled back.
func setInTx[T any](tx *store.Tx, variable *T, value T) {
	old := *variable
	*variable = value
	tx.OnRollback(func() { *variable = old })
}

// setEntryInTx is setInTx for an entry of a map. A nil value deletes the entry.
func setEntryInTx[T any](tx *store.Tx, m map[string]*T, key string, value *T) {
	old := m[key]
	setEntry(m, key, value)
	tx.OnRollback(func() { setEntry(m, key, old) })
}

func setEntry[T any](m map[string]*T, key string, value *T) {
	if value == nil {
		delete(m, key)
	} else {
		m[key] = value
	}
}
