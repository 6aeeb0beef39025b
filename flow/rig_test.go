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

var errTest = errors.New("no")

// A rig is a program with an engine on a real store, inside a synctest bubble. It
// embeds the test, and its want methods are the assertions.
type rig struct {
	*testing.T
	path      string
	config    flow.Config
	startTime time.Time

	disk       *faultyDisk
	db         *store.DB
	engine     *flow.Engine
	stopEngine func() error // stops Engine.Run, and returns its error

	mu    sync.Mutex
	notes []string
	logs  strings.Builder
}

// withRig calls fn with a new rig, whose engine is not running yet.
func withRig(t *testing.T, fn func(r *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, path: filepath.Join(t.TempDir(), "flow.db"), startTime: time.Now()}
		r.config.Logger = slog.New(slog.NewTextHandler(r, nil))
		r.open()
		defer func() { _ = r.close() }()
		fn(r)
	})
}

func (r *rig) open() {
	backend, err := store.OpenFile(r.path)
	r.noError(err)
	r.disk = &faultyDisk{Backend: backend}
	r.db = store.New(r.disk)
	r.engine = flow.New(r.db, r.config)
	r.stopEngine = func() error { return nil }
}

func (r *rig) close() error { return errors.Join(r.stopEngine(), r.db.Close()) }

// startEngine calls Engine.Run in the background, and waits until the engine is idle.
func (r *rig) startEngine() {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	engine := r.engine
	go func() { done <- engine.Run(ctx) }()
	r.stopEngine = sync.OnceValue(func() error {
		cancel()
		return <-done
	})
	synctest.Wait()
}

// restart shuts down cleanly. The new engine has no flows and is not running.
func (r *rig) restart() {
	r.Helper()
	r.noError(r.close())
	r.open()
}

// crash is like restart, but nothing is saved during the shutdown.
func (r *rig) crash() {
	r.disk.broken.Store(true)
	_ = r.close()
	r.open()
}

// advance moves the clock forward, and waits until the engine is idle.
func (r *rig) advance(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	r.noError(err)
	return d
}

func (r *rig) noError(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) wantEqual(what string, got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func (r *rig) wantErrorText(err error, text string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		r.Errorf("error = %v, want one that says %q", err, text)
	}
}

func (r *rig) wantErrorIs(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Errorf("error = %v, want %v", err, want)
	}
}

// Write collects the engine's log.
func (r *rig) Write(log []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.logs.Write(log)
}

func (r *rig) countLogged(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(r.logs.String(), text)
}

// note records that something happened, with the time since the test startTime: "5s try".
func (r *rig) note(what ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notes = append(r.notes, fmt.Sprint(time.Since(r.startTime), " ", strings.TrimSpace(fmt.Sprintln(what...))))
}

// wantNotes checks the notes made since its last call. It ignores their order, because
// each note includes its time.
func (r *rig) wantNotes(want ...string) {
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

// noteStep runs a step named "mark" that makes a note.
func (r *rig) noteStep(ctx context.Context, what ...any) error {
	return flow.Do(ctx, "mark", func(context.Context) error {
		r.note(what...)
		return nil
	})
}

type (
	spec       = flow.Spec[string]
	stringFlow = *flow.Flow[string, string]
	stringRun  = *flow.Run[string]
)

// define adds a flow that returns its input, named "f" unless the spec has a name.
func (r *rig) define(s spec, fn func(ctx context.Context, in string) error) stringFlow {
	r.Helper()
	if s.Name == "" {
		s.Name = "f"
	}
	f, err := flow.Define(r.engine, s, func(ctx context.Context, in string) (string, error) { return in, fn(ctx, in) })
	r.noError(err)
	return f
}

func (r *rig) start(f stringFlow, in string) stringRun {
	r.Helper()
	run, err := f.Start(r.Context(), in)
	r.noError(err)
	synctest.Wait()
	return run
}

func (r *rig) startAll(f stringFlow, inputs ...string) {
	r.Helper()
	for _, in := range inputs {
		r.start(f, in)
	}
}

// wait waits for a run to end. It has a timeout because the engine always has a timer
// set, so synctest would never report a deadlock.
func (r *rig) wait(run stringRun) error {
	ctx, cancel := context.WithTimeout(r.Context(), 30*day)
	defer cancel()
	_, err := run.Wait(ctx)
	return err
}

func (r *rig) wantSuccess(run stringRun) {
	r.Helper()
	r.noError(r.wait(run))
}

func (r *rig) wantFailure(run stringRun, name, text string) {
	r.Helper()
	err := r.wait(run)
	if failed, ok := errors.AsType[*flow.RunError](err); !ok || failed.Status != flow.Failed || failed.Name != name {
		r.Errorf("Wait = %v, want a failure named %s", err, name)
	}
	r.wantErrorText(err, text)
}

func (r *rig) inspect(run stringRun) flow.Detail {
	r.Helper()
	synctest.Wait()
	d, err := r.engine.Inspect(run.ID)
	r.noError(err)
	return d
}

func (r *rig) list(q flow.Query) []flow.Summary {
	r.Helper()
	synctest.Wait()
	page, err := r.engine.Runs(q)
	r.noError(err)
	return page
}

// firstLetter is a key function: the inputs "a1" and "a2" share a key.
func firstLetter(in string) string { return in[:1] }

func noop(context.Context, string) error { return nil }

func untilCancelled(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// A faultyDisk is a backend that counts commits and the reads inside them, and can be
// made to refuse commits.
type faultyDisk struct {
	store.Backend
	commits  atomic.Int64
	reads    atomic.Int64
	rowsRead atomic.Int64 // in any transaction; a read that finds nothing counts as one
	broken   atomic.Bool  // refuse every commit
	full     atomic.Bool  // refuse commits that have a large value
	spaces   sync.Map     // the names of the spaces that have been written to
}

type faultyTx struct {
	store.Transaction
	disk *faultyDisk
}

var errDisk = errors.New("the disk is gone")

func (d *faultyDisk) Write() (store.Transaction, error) {
	tx, err := d.Backend.Write()
	return faultyTx{Transaction: tx, disk: d}, err
}

func (tx faultyTx) Get(space, key string) ([]byte, error) {
	tx.disk.reads.Add(1)
	return countingSnapshot{Snapshot: tx.Transaction, disk: tx.disk}.Get(space, key)
}

func (tx faultyTx) Scan(space string, span store.Span) store.Cursor {
	tx.disk.reads.Add(1)
	return countingSnapshot{Snapshot: tx.Transaction, disk: tx.disk}.Scan(space, span)
}

type countingSnapshot struct {
	store.Snapshot
	disk *faultyDisk
}

func (d *faultyDisk) Read() (store.Snapshot, error) {
	snapshot, err := d.Backend.Read()
	return countingSnapshot{Snapshot: snapshot, disk: d}, err
}

func (s countingSnapshot) Get(space, key string) ([]byte, error) {
	s.disk.rowsRead.Add(1)
	return s.Snapshot.Get(space, key)
}

func (s countingSnapshot) Scan(space string, span store.Span) store.Cursor {
	cursor := s.Snapshot.Scan(space, span)
	return func() (string, []byte, error) {
		s.disk.rowsRead.Add(1)
		return cursor()
	}
}

func (tx faultyTx) Commit(writes []store.Write) error {
	tx.disk.commits.Add(1)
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

func (r *rig) wantStopped(run stringRun) {
	r.Helper()
	r.wantErrorIs(r.wait(run), flow.ErrStopped)
}

func sleepFor(d time.Duration) func(context.Context, string) error {
	return func(ctx context.Context, _ string) error {
		flow.Sleep(ctx, "nap", d)
		return nil
	}
}
