// Package crashtest crashes a flow engine at every commit of one scenario, on a file and
// on PostgreSQL. It is separate from package flow because "go mod tidy" downloads the
// test dependencies of each package that a program imports, and this test needs the
// PostgreSQL driver.
package crashtest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/records/store/postgres/pgtest"
)

const day = 24 * time.Hour

var (
	errDeclined = errors.New("declined")
	ping        = flow.NewEvent[string]("ping")
)

// An openFunc opens the same database each time that it is called.
type openFunc func() (store.Backend, error)

func TestCrashAtEveryCommitChangesNothing(t *testing.T) {
	t.Run("file", func(t *testing.T) {
		crashAtEveryCommit(t, func() openFunc {
			path := filepath.Join(t.TempDir(), "flow.db")
			return func() (store.Backend, error) { return store.OpenFile(path) }
		})
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		if testing.Short() {
			t.Skip("it repeats the same scenario, more slowly")
		}
		url := pgtest.Database(t)
		crashAtEveryCommit(t, func() openFunc {
			pgtest.Exec(t, url, "DROP TABLE IF EXISTS pager_records, pager_format, pager_leader, pager_requests")
			return func() (store.Backend, error) { return postgres.Open(context.Background(), url) }
		})
	})
}

// crashAtEveryCommit plays the scenario once without a crash. It then plays it with a
// crash at the first commit, at the second, and so on until there are no more commits.
func crashAtEveryCommit(t *testing.T, newDatabase func() openFunc) {
	clean := play(t, newDatabase(), 0)
	for commit := int64(1); ; commit++ {
		s := play(t, newDatabase(), commit)
		// At most two runs work at once, and each may repeat the step that it was in.
		if s.stepCalls > clean.stepCalls+2 {
			t.Errorf("crash at commit %d: %d calls of steps, against %d without it", commit, s.stepCalls, clean.stepCalls)
		}
		if s.restarted {
			continue
		}
		if commit < 20 {
			t.Errorf("the scenario has only %d commits", commit)
		}
		return
	}
}

// A scenario takes one order through steps, a retry, a sleep, an event, two invokes and
// a stop.
type scenario struct {
	t         *testing.T
	open      openFunc
	startTime time.Time
	process   *process
	order     *flow.Flow[string, string]
	restarted bool

	mu              sync.Mutex
	finishedAtCrash map[string]bool // by run id and step name
	stepCalls       int
}

// play plays the scenario with a crash at the given commit, and checks the runs.
func play(t *testing.T, open openFunc, crashAt int64) *scenario {
	s := &scenario{open: open}
	synctest.Test(t, func(t *testing.T) {
		s.t = t
		s.startTime = time.Now()
		s.openProcess(crashAt)
		s.startProgram()
		defer func() { s.process.stop() }()

		var run *flow.Run[string]
		s.untilAccepted(func() (err error) {
			run, err = s.order.Start(t.Context(), "k")
			return err
		})
		s.advance(2 * time.Minute)
		s.untilAccepted(func() error { return ping.Emit(t.Context(), s.process.engine, "k", "approved") })
		s.advance(time.Minute)
		s.untilAccepted(func() error { return s.process.engine.Stop(run.ID) })
		s.advance(time.Minute)

		// Two runs of the listener show that each of the two end events was emitted once.
		want := []string{
			`child failed  []`,
			`child succeeded "pack approved" [work]`,
			`listener succeeded 0 [tell]`,
			`listener succeeded 0 [tell]`,
			`note succeeded "sent" [work]`,
			`order stopped  [reserve charge start note emit ping cool-off approval pack insure ship onStop.recall]`,
		}
		if got := s.describeRuns(); !slices.Equal(got, want) {
			t.Errorf("crash at commit %d: runs = %q, want %q", crashAt, got, want)
		}
	})
	return s
}

func (s *scenario) noError(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scenario) openProcess(crashAt int64) {
	backend, err := s.open()
	s.noError(err)
	s.process = newProcess(backend, crashAt)
}

// untilAccepted repeats a request after a crash, as a client would.
func (s *scenario) untilAccepted(request func() error) {
	for {
		s.restartIfCrashed()
		err := request()
		if err == nil {
			return
		}
		if !s.process.crashed() {
			s.t.Fatal("refused by a working store:", err)
		}
	}
}

// advance moves the clock forward, and restarts a crashed process within five seconds.
func (s *scenario) advance(d time.Duration) {
	for range d / (5 * time.Second) {
		s.restartIfCrashed()
		time.Sleep(5 * time.Second)
	}
	s.restartIfCrashed()
}

func (s *scenario) restartIfCrashed() {
	synctest.Wait()
	if !s.process.crashed() {
		return
	}
	s.process.stop()
	s.openProcess(0)
	s.restarted = true
	s.finishedAtCrash = map[string]bool{}
	for _, run := range s.allRuns() {
		for _, step := range run.Steps {
			s.finishedAtCrash[run.ID+step.Name] = step.Status == flow.Succeeded
		}
	}
	s.startProgram()
}

// step is flow.Do with a check that no finished step runs again. The engine stores the
// step under prefix+name.
func (s *scenario) step(ctx context.Context, prefix, name string, fn func(context.Context) error) error {
	return flow.Do(ctx, name, func(ctx context.Context) error {
		s.mu.Lock()
		s.stepCalls++
		if s.finishedAtCrash[flow.RunID(ctx)+prefix+name] {
			s.t.Errorf("finished step %s ran again", name)
		}
		s.mu.Unlock()
		return fn(ctx)
	})
}

func succeed(context.Context) error { return nil }

// startProgram defines the flows and starts the engine.
func (s *scenario) startProgram() {
	engine := s.process.engine
	work := func(ctx context.Context, in string) (string, error) {
		if in == "insure" {
			return "", flow.NoRetry(errDeclined)
		}
		return in, s.step(ctx, "", "work", succeed)
	}
	child, err := flow.Define(engine, flow.Spec[string]{Name: "child"}, work)
	s.noError(err)
	note, err := flow.Define(engine, flow.Spec[string]{Name: "note"}, work)
	s.noError(err)

	onEnd := []flow.Trigger[flow.End]{flow.On(flow.RunFailed()), flow.On(flow.RunStopped())}
	_, err = flow.Define(engine, flow.Spec[flow.End]{Name: "listener", On: onEnd}, func(ctx context.Context, _ flow.End) (int, error) {
		return 0, s.step(ctx, "", "tell", succeed)
	})
	s.noError(err)

	onStop := func(ctx context.Context, _ string, stop flow.Stop) error {
		if stop.Step != "ship" {
			s.t.Errorf("stopped at step %q, want ship", stop.Step)
		}
		return s.step(ctx, "onStop.", "recall", succeed)
	}
	s.order, err = flow.Define(engine, flow.Spec[string]{Name: "order", OnStop: onStop}, func(ctx context.Context, key string) (string, error) {
		s.noError(s.step(ctx, "", "reserve", succeed))
		s.noError(s.step(ctx, "", "charge", func(context.Context) error {
			if time.Since(s.startTime) < 5*time.Second {
				return errDeclined
			}
			return nil
		}))
		_, err := note.Start(ctx, "sent")
		s.noError(err)
		s.noError(ping.Emit(ctx, engine, "other", ""))
		flow.Sleep(ctx, "cool-off", time.Minute)
		answer, _ := ping.Wait(ctx, "approval", key, day)
		_, err = child.Invoke(ctx, "pack", "pack "+answer, day)
		s.noError(err)
		_, err = child.Invoke(ctx, "insure", "insure", day)
		if err == nil || !strings.Contains(err.Error(), errDeclined.Error()) {
			s.t.Errorf("insure returned %v, want %v", err, errDeclined)
		}
		return key, s.step(ctx, "", "ship", func(ctx context.Context) error {
			err := flow.SaveProgress(ctx, 1)
			<-ctx.Done()
			return errors.Join(err, ctx.Err())
		})
	})
	s.noError(err)
	s.process.startEngine(s.t)
}

func (s *scenario) allRuns() []flow.Detail {
	synctest.Wait()
	summaries, err := s.process.engine.Runs(flow.Query{})
	s.noError(err)
	var runs []flow.Detail
	for _, summary := range summaries {
		run, err := s.process.engine.Inspect(summary.ID)
		s.noError(err)
		runs = append(runs, run)
	}
	return runs
}

// describeRuns returns a sorted list of all runs, each with the names of its steps.
func (s *scenario) describeRuns() []string {
	var lines []string
	for _, run := range s.allRuns() {
		var steps []string
		for _, step := range run.Steps {
			steps = append(steps, step.Name)
		}
		lines = append(lines, fmt.Sprintf("%s %s %s %s", run.Flow, run.Status, run.Output, steps))
	}
	slices.Sort(lines)
	return lines
}
