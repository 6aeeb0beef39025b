package flow_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/records/store/postgres/pgtest"
)

// A replica is one process of a service on PostgreSQL. Its flow waits for a reply to its
// input, and returns the replica's name with that reply.
type replica struct {
	*testing.T
	db     *store.DB
	engine *flow.Engine
	asker  *flow.Flow[string, string]
}

var replied = flow.NewEvent[string]("replied")

func newReplica(t *testing.T, url, name string, config flow.Config) *replica {
	db, err := postgres.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	config.Logger = slog.New(slog.DiscardHandler)
	r := &replica{T: t, db: db, engine: flow.New(db, config)}
	r.asker = r.define("ask", func(ctx context.Context, key string) (string, error) {
		reply, _ := replied.Wait(ctx, "reply", key, time.Hour)
		return name + " got " + reply, nil
	})
	return r
}

func (r *replica) define(name string, fn func(context.Context, string) (string, error)) *flow.Flow[string, string] {
	f, err := flow.Define(r.engine, flow.Spec[string]{Name: name}, fn)
	r.wantErrorIs(err, nil)
	return f
}

// run runs the engine until the test ends or stop is called.
func (r *replica) run() (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	ended := make(chan error)
	go func() { ended <- r.engine.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		r.wantErrorIs(<-ended, nil)
	})
	r.Cleanup(stop)
	return stop
}

// lead is run, but also waits until this replica is the leader.
func (r *replica) lead() (stop func()) {
	stop = r.run()
	for _, leads := r.db.Leading(); !leads; _, leads = r.db.Leading() {
		time.Sleep(time.Millisecond)
	}
	return stop
}

func (r *replica) wantErrorIs(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("error = %v, want %v", err, want)
	}
}

func (r *replica) start(f *flow.Flow[string, string], in string, options ...flow.StartOption) *flow.Run[string] {
	r.Helper()
	run, err := f.Start(r.Context(), in, options...)
	r.wantErrorIs(err, nil)
	return run
}

func (r *replica) reply(key, reply string) {
	r.Helper()
	r.wantErrorIs(replied.Emit(r.Context(), r.engine, key, reply), nil)
}

func (r *replica) wantResult(run *flow.Run[string], want string) {
	r.Helper()
	if got, err := run.Wait(r.Context()); got != want || err != nil {
		r.Fatalf("Wait = %q, %v, want %q", got, err, want)
	}
}

func cutOffLeader(t *testing.T, url string) {
	pgtest.Exec(t, url, "SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory' AND granted "+
		"AND database = (SELECT oid FROM pg_database WHERE datname = current_database())")
}

func TestAStandbyStartsEmitsWaitsAndStopsThroughTheLeader(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	newReplica(t, url, "leader", flow.Config{}).lead()
	standby := newReplica(t, url, "standby", flow.Config{})
	standby.run()

	run := standby.start(standby.asker, "a", flow.ID("once"))
	if again := standby.start(standby.asker, "a", flow.ID("once")); again.ID != run.ID {
		t.Errorf("the same id started %s and %s", run.ID, again.ID)
	}
	standby.wantErrorIs(standby.engine.Stop(run.ID), nil)
	_, err := run.Wait(t.Context())
	standby.wantErrorIs(err, flow.ErrStopped)
	standby.wantErrorIs(standby.engine.Stop(run.ID), flow.ErrEnded)
	standby.wantErrorIs(standby.engine.Stop("none"), flow.ErrNotFound)
	standby.wantErrorIs(standby.engine.Retry(run.ID), flow.ErrCannotRetry)
	standby.wantErrorIs(standby.engine.Resume(run.ID), nil)
	standby.wantErrorIs(standby.engine.Resume(run.ID), flow.ErrCannotResume)
	standby.reply("a", "yes")
	standby.wantResult(run, "leader got yes")
	if detail, err := standby.engine.Inspect(run.ID); detail.Status != flow.Succeeded {
		t.Errorf("Inspect = %+v, %v", detail, err)
	}

	newer := standby.define("newer", func(context.Context, string) (string, error) { return "", nil })
	if _, err := newer.Start(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "does not define") {
		t.Errorf("starting a flow that the leader lacks = %v", err)
	}
	standby.wantErrorIs(standby.db.Update(func(*store.Tx) error { return nil }), store.ErrNotLeader)
}

func TestARequestWaitsForALeaderUnlessItsSenderGivesUp(t *testing.T) {
	t.Parallel()
	r := newReplica(t, pgtest.Database(t), "it", flow.Config{})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := r.asker.Start(ctx, "abandoned")
	r.wantErrorIs(err, context.DeadlineExceeded)

	r.run()
	run := r.start(r.asker, "a") // most likely before it leads, as in a program that has just begun
	if runs, err := r.engine.Runs(flow.Query{}); len(runs) != 1 || runs[0].ID != run.ID {
		t.Errorf("Runs = %+v, %v, want only %s", runs, err, run.ID)
	}
}

func TestHandlesOutlastChangesOfLeader(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	first, second := newReplica(t, url, "first", flow.Config{}), newReplica(t, url, "second", flow.Config{})
	stopFirst := first.lead()
	a, b := first.start(first.asker, "a"), second.start(second.asker, "b")
	var waiter sync.WaitGroup
	waiter.Go(func() {
		if got, err := a.Wait(t.Context()); got != "second got 1" {
			t.Errorf("Wait across the change = %q, %v", got, err)
		}
	})

	stopFirst()
	stopSecond := second.lead()
	first.reply("a", "1")
	waiter.Wait()

	stopSecond()
	first.lead()
	second.reply("b", "2")
	second.wantResult(b, "first got 2")
	if counts, err := second.engine.Counts(); len(counts) != 1 || counts[0].Runs != 2 {
		t.Errorf("Counts = %+v, %v, want two runs that succeeded", counts, err)
	}
}

func TestALeaderThatIsCutOffDoesNotDrainAndLeadsAgain(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	r := newReplica(t, url, "it", flow.Config{Drain: time.Hour})
	working := make(chan struct{})
	var tries atomic.Int64
	slow := r.define("slow", func(ctx context.Context, _ string) (string, error) {
		return flow.Step(ctx, "work", func(ctx context.Context) (string, error) {
			if tries.Add(1) == 1 {
				close(working)
				return "", untilCancelled(ctx)
			}
			return "done", nil
		})
	})
	r.lead()
	run := r.start(slow, "")
	<-working
	cutOffLeader(t, url)
	r.wantResult(run, "done")
}

func TestClosingTheLeadersStoreCostsNoTry(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	first, second := newReplica(t, url, "first", flow.Config{}), newReplica(t, url, "second", flow.Config{})
	working := make(chan struct{})
	defineOnce := func(r *replica, step func(context.Context) error) *flow.Flow[string, string] {
		return r.define("once", func(ctx context.Context, _ string) (string, error) {
			return "done", flow.Do(ctx, "work", step, flow.Tries(1))
		})
	}
	defineOnce(first, func(ctx context.Context) error {
		close(working)
		return untilCancelled(ctx)
	})
	once := defineOnce(second, func(context.Context) error { return nil })
	ended := make(chan error)
	go func() { ended <- first.engine.Run(t.Context()) }()
	run := second.start(once, "")
	<-working

	first.wantErrorIs(first.db.Close(), nil)
	first.wantErrorIs(<-ended, store.ErrClosed)
	second.run()
	second.wantResult(run, "done")
}
