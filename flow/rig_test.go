package flow_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

const day = 24 * time.Hour

var errNo = errors.New("no")

// A rig is a program with an engine, on a real store, in a synctest bubble.
type rig struct {
	*testing.T
	path   string
	place  func(path string) (store.Backend, error)
	config flow.Config
	began  time.Time

	disk   *disk
	db     *store.DB
	engine *flow.Engine
	halt   func() error

	mu    sync.Mutex
	notes []string
	logs  strings.Builder
}

func test(t *testing.T, fn func(r *rig)) {
	t.Helper()
	testOn(t, store.OpenFile, fn)
}

// testOn is test on a backend that place opens, again at each restart.
func testOn(t *testing.T, place func(path string) (store.Backend, error), fn func(r *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, path: filepath.Join(t.TempDir(), "flow.db"), place: place, began: time.Now()}
		r.config.Logger = slog.New(slog.NewTextHandler(r, nil))
		r.open()
		defer func() { _ = r.close() }()
		fn(r)
	})
}

func (r *rig) open() {
	backend, err := r.place(r.path)
	r.check(err)
	r.disk = &disk{Backend: backend}
	r.db = store.New(r.disk)
	r.engine, r.halt = flow.New(r.db, r.config), func() error { return nil }
}

func (r *rig) close() error { return errors.Join(r.halt(), r.db.Close()) }

// run sets the engine going, and lets it do what it can at once.
func (r *rig) run() {
	ctx, cancel := context.WithCancel(context.Background())
	done, engine := make(chan error), r.engine
	go func() { done <- engine.Run(ctx) }()
	r.halt = sync.OnceValue(func() error { cancel(); return <-done })
	synctest.Wait()
}

// restart shuts down cleanly, and leaves a new engine with no flows.
func (r *rig) restart() {
	r.Helper()
	r.check(r.close())
	r.open()
}

// crash is restart for a process that dies: nothing more reaches the disk.
func (r *rig) crash() {
	r.disk.broken.Store(true)
	_ = r.close()
	r.open()
}

func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func (r *rig) says(err error, text string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		r.Errorf("error = %v, want one that says %q", err, text)
	}
}

func (r *rig) is(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Errorf("error = %v, want %v", err, want)
	}
}

func (r *rig) Write(log []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.logs.Write(log)
}

func (r *rig) logged(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(r.logs.String(), text)
}

// note records that something happened, and when.
func (r *rig) note(what ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notes = append(r.notes, fmt.Sprint(time.Since(r.began), " ", strings.TrimSpace(fmt.Sprintln(what...))))
}

// noted checks the notes since its last call, in any order: each has its time.
func (r *rig) noted(want ...string) {
	r.Helper()
	synctest.Wait()
	r.mu.Lock()
	got := r.notes
	r.notes = nil
	r.mu.Unlock()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		r.Errorf("noted %q, want %q", got, want)
	}
}

// mark is a step that leaves a note.
func (r *rig) mark(ctx context.Context, what ...any) error {
	return flow.Do(ctx, "mark", func(context.Context) error { r.note(what...); return nil })
}

type (
	spec    = flow.Spec[string]
	simple  = *flow.Flow[string, string]
	running = *flow.Run[string]
)

// define adds a flow that returns its input, named "f" unless the spec has a name.
func (r *rig) define(s spec, fn func(ctx context.Context, in string) error) simple {
	r.Helper()
	if s.Name == "" {
		s.Name = "f"
	}
	f, err := flow.Define(r.engine, s, func(ctx context.Context, in string) (string, error) { return in, fn(ctx, in) })
	r.check(err)
	return f
}

func (r *rig) start(f simple, in string) running {
	r.Helper()
	run, err := f.Start(r.Context(), in)
	r.check(err)
	synctest.Wait()
	return run
}

func (r *rig) startAll(f simple, inputs ...string) {
	r.Helper()
	for _, in := range inputs {
		r.start(f, in)
	}
}

// wait bounds the wait, since the engine's own timers keep the bubble alive.
func (r *rig) wait(run running) error {
	ctx, cancel := context.WithTimeout(r.Context(), 30*day)
	defer cancel()
	_, err := run.Wait(ctx)
	return err
}

func (r *rig) succeeds(run running) {
	r.Helper()
	r.check(r.wait(run))
}

func (r *rig) fails(run running, name, text string) {
	r.Helper()
	err := r.wait(run)
	if failed, ok := errors.AsType[*flow.RunError](err); !ok || failed.Status != flow.Failed || failed.Name != name {
		r.Errorf("Wait = %v, want a failure named %s", err, name)
	}
	r.says(err, text)
}

func (r *rig) inspect(run running) flow.Detail {
	r.Helper()
	synctest.Wait()
	d, err := r.engine.Inspect(run.ID)
	r.check(err)
	return d
}

func (r *rig) list(q flow.Query) []flow.Summary {
	r.Helper()
	synctest.Wait()
	page, err := r.engine.Runs(q)
	r.check(err)
	return page
}

// firstLetter is a key function: the inputs "a1" and "a2" share a key.
func firstLetter(in string) string { return in[:1] }

func nothing(context.Context, string) error { return nil }

func untilCancelled(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// A disk counts what the store asks of it, and can be made to refuse commits.
type disk struct {
	store.Backend
	commits, reads atomic.Int64
	broken         atomic.Bool
	full           atomic.Bool  // so that only small values fit
	spaces         sync.Map     // that have been written to
	breakAt        atomic.Int64 // the first commit to be refused, if not 0
}

type diskTx struct {
	store.Transaction
	disk *disk
}

var errDisk = errors.New("the disk is gone")

func (d *disk) Write() (store.Transaction, error) {
	tx, err := d.Backend.Write()
	return diskTx{tx, d}, err
}

func (tx diskTx) Get(space, key string) ([]byte, error) {
	tx.disk.reads.Add(1)
	return tx.Transaction.Get(space, key)
}

func (tx diskTx) Scan(space string, span store.Span) store.Cursor {
	tx.disk.reads.Add(1)
	return tx.Transaction.Scan(space, span)
}

func (tx diskTx) Commit(writes []store.Write) error {
	if tx.disk.commits.Add(1) == tx.disk.breakAt.Load() {
		tx.disk.broken.Store(true)
	}
	if tx.disk.broken.Load() {
		return errDisk
	}
	for _, w := range writes {
		if tx.disk.full.Load() && len(w.Value) > 1000 {
			return errDisk
		}
		tx.disk.spaces.Store(w.Space, true)
	}
	return tx.Transaction.Commit(writes)
}
