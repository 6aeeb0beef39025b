package flow_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/records/store/postgres/pgtest"
)

// A story is one order's way through steps, a retry, a sleep, an event, two
// invokes and a stop, in a process that dies at a given commit.
type story struct {
	*rig
	order   simple
	crashed bool

	mu       sync.Mutex
	finished map[string]bool // steps that the store showed as finished at the crash
	calls    int
}

func TestCrashAtEveryCommitChangesNothing(t *testing.T) {
	t.Run("file", func(t *testing.T) { crashAtEveryCommit(t, test) })
	t.Run("PostgreSQL", func(t *testing.T) {
		if testing.Short() {
			t.Skip("it tells the same story again, more slowly")
		}
		url := pgtest.Database(t)
		crashAtEveryCommit(t, func(t *testing.T, fn func(*rig)) {
			pgtest.Exec(t, url, "DROP TABLE IF EXISTS pager_records, pager_format")
			testOn(t, func(string) (store.Backend, error) { return postgres.Open(context.Background(), url) }, fn)
		})
	})
}

// crashAtEveryCommit tells the story many times. test gives each an empty store.
func crashAtEveryCommit(t *testing.T, test func(*testing.T, func(*rig))) {
	want := []string{
		`listener succeeded 0 [tell]`,
		`listener succeeded 0 [tell]`,
		`order stopped  [reserve charge start note emit ping cool-off approval pack insure ship onStop.recall]`,
		`child failed  []`,
		`child succeeded "pack approved" [work]`,
		`note succeeded "sent" [work]`,
	}
	var cleanCalls int
	for commit, crashed := 0, true; crashed; commit++ {
		test(t, func(r *rig) {
			s := &story{rig: r}
			r.disk.breakAt.Store(int64(commit))
			s.tell()
			if commit == 0 {
				cleanCalls = s.calls
			} else if crashed = s.crashed; !crashed && commit < 20 {
				r.Errorf("the story has only %d commits", commit)
			}
			when := fmt.Sprint("crash at commit ", commit)
			r.equal(when+": runs", s.outcome(), slices.Sorted(slices.Values(want)))
			// At most two runs work at once, and each may lose the one step it was in.
			if s.calls > cleanCalls+2 {
				r.Errorf("%s: %d calls of steps, against %d without it", when, s.calls, cleanCalls)
			}
		})
	}
}

func (s *story) tell() {
	s.boot()
	var run running
	s.act(func() (err error) { run, err = s.order.Start(s.Context(), "k"); return err })
	s.idle(2 * time.Minute)
	s.act(func() error { return ping.Emit(s.Context(), s.engine, "k", "approved") })
	s.idle(time.Minute)
	s.act(func() error { return s.engine.Stop(run.ID) })
	s.idle(time.Minute)
}

// act does something until it is acknowledged, as a client would.
func (s *story) act(do func() error) {
	for s.survive(); do() != nil; s.survive() {
		if !s.disk.broken.Load() {
			s.Fatal("refused by a working store:", do())
		}
	}
}

func (s *story) idle(d time.Duration) {
	for range d / (5 * time.Second) {
		s.survive()
		time.Sleep(5 * time.Second)
	}
	s.survive()
}

// survive starts a new process if this one has come to its last commit.
func (s *story) survive() {
	if synctest.Wait(); !s.disk.broken.Load() {
		return
	}
	s.crash()
	s.crashed, s.finished = true, map[string]bool{}
	for _, run := range s.list(flow.Query{}) {
		for _, step := range s.detail(run.ID).Steps {
			s.finished[run.ID+step.Name] = step.Status == flow.Succeeded
		}
	}
	s.boot()
}

func (s *story) step(ctx context.Context, name, saved string, fn func(context.Context) error) error {
	return flow.Do(ctx, name, func(ctx context.Context) error {
		s.mu.Lock()
		if s.calls++; s.finished[flow.RunID(ctx)+saved+name] {
			s.Errorf("finished step %s ran again", name)
		}
		s.mu.Unlock()
		return fn(ctx)
	})
}

func (s *story) boot() {
	fine := func(context.Context) error { return nil }
	work := func(ctx context.Context, in string) error {
		if in == "insure" {
			return flow.NoRetry(errNo)
		}
		return s.step(ctx, "work", "", fine)
	}
	child, note := s.define(spec{Name: "child"}, work), s.define(spec{Name: "note"}, work)
	s.listen("listener", func(ctx context.Context, _ flow.End) error { return s.step(ctx, "tell", "", fine) })
	onStop := func(ctx context.Context, _ string, stop flow.Stop) error {
		s.equal("the step at work", stop.Step, "ship")
		return s.step(ctx, "recall", "onStop.", fine)
	}
	s.order = s.define(spec{Name: "order", OnStop: onStop}, func(ctx context.Context, key string) error {
		s.check(s.step(ctx, "reserve", "", fine))
		s.check(s.step(ctx, "charge", "", func(context.Context) error {
			if time.Since(s.began) < 5*time.Second {
				return errNo
			}
			return nil
		}))
		_, err := note.Start(ctx, "sent")
		s.check(errors.Join(err, ping.Emit(ctx, s.engine, "other", "")))
		flow.Sleep(ctx, "cool-off", time.Minute)
		answer, _ := ping.Wait(ctx, "approval", key, day)
		_, err = child.Invoke(ctx, "pack", "pack "+answer, day)
		s.check(err)
		_, err = child.Invoke(ctx, "insure", "insure", day)
		s.says(err, "no")
		return s.step(ctx, "ship", "", func(ctx context.Context) error {
			return errors.Join(flow.SaveProgress(ctx, 1), untilCancelled(ctx))
		})
	})
	s.run()
}

func (s *story) detail(id string) flow.Detail {
	d, err := s.engine.Inspect(id)
	s.check(err)
	return d
}

// outcome lists every run with its steps. One listener for each end event shows
// that each was raised once.
func (s *story) outcome() (runs []string) {
	for _, run := range s.list(flow.Query{}) {
		d := s.detail(run.ID)
		var steps []string
		for _, step := range d.Steps {
			steps = append(steps, step.Name)
		}
		runs = append(runs, fmt.Sprintf("%s %s %s %s", d.Flow, d.Status, d.Output, steps))
	}
	return slices.Sorted(slices.Values(runs))
}
