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

// A story defines some flows, drives them, and says which runs must result.
type story struct {
	define func(*scenario)
	drive  func(*scenario)
	// working is how many runs work at once. Each may repeat the step that it was in.
	working int
	runs    []string
}

func TestCrashAtEveryCommitChangesNothing(t *testing.T) {
	t.Run("order", func(t *testing.T) { onEachStore(t, orderStory) })
	t.Run("service", func(t *testing.T) { onEachStore(t, serviceStory) })
}

func onEachStore(t *testing.T, story story) {
	t.Run("file", func(t *testing.T) {
		crashAtEveryCommit(t, story, func() openFunc {
			path := filepath.Join(t.TempDir(), "flow.db")
			return func() (store.Backend, error) { return store.OpenFile(path) }
		})
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		if testing.Short() {
			t.Skip("it repeats the same scenario, more slowly")
		}
		url := pgtest.Database(t)
		crashAtEveryCommit(t, story, func() openFunc {
			pgtest.Exec(t, url, "DROP TABLE IF EXISTS pager_records, pager_format, pager_leader, pager_requests")
			return func() (store.Backend, error) { return postgres.Open(context.Background(), url) }
		})
	})
}

// crashAtEveryCommit plays the scenario once without a crash. It then plays it with a
// crash at the first commit, at the second, and so on until there are no more commits.
func crashAtEveryCommit(t *testing.T, story story, newDatabase func() openFunc) {
	clean := play(t, story, newDatabase(), 0)
	for commit := int64(1); ; commit++ {
		s := play(t, story, newDatabase(), commit)
		if s.stepCalls > clean.stepCalls+story.working {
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

// A scenario is one playing of a story.
type scenario struct {
	t         *testing.T
	story     story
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
func play(t *testing.T, story story, open openFunc, crashAt int64) *scenario {
	s := &scenario{story: story, open: open}
	synctest.Test(t, func(t *testing.T) {
		s.t = t
		s.startTime = time.Now()
		s.openProcess(crashAt)
		s.startProgram()
		defer func() { s.process.stop() }()

		story.drive(s)
		if got := s.describeRuns(); !slices.Equal(got, story.runs) {
			t.Errorf("crash at commit %d: runs = %q, want %q", crashAt, got, story.runs)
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
	s.story.define(s)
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
			steps = append(steps, strings.TrimSuffix(step.Name, " "+step.Invoked))
		}
		lines = append(lines, fmt.Sprintf("%s %s %s %s", run.Flow, run.Status, run.Output, steps))
	}
	slices.Sort(lines)
	return lines
}
