package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite"
)

// dbosPollInterval is how often DBOS looks at a queue, and for the result of a queued run.
// Its defaults are far longer.
const dbosPollInterval = 10 * time.Millisecond

// A dbosEngine runs each workflow in the process that starts it, which is DBOS's fastest
// way. It uses a queue only for the shapes that need one.
type dbosEngine struct {
	engine dbos.Context
	queue  dbos.Queue // made at the first run that needs it
	jobs   jobMaker
	lastID atomic.Int64
}

func openDBOS(ctx context.Context, p place) (_ engine, err error) {
	// DBOS logs errors at each shutdown. Those that matter are also returned.
	config := dbos.Config{AppName: "bench", ApplicationVersion: "1", Logger: slog.New(slog.DiscardHandler)}
	if p.url != "" {
		config.SystemDBPool, err = newPeerPool(ctx, p)
	} else {
		config.SQLiteSystemDB, err = openSQLite(p.path)
	}
	if err != nil {
		return nil, err
	}
	e := new(dbosEngine)
	e.engine, err = dbos.NewContext(ctx, config)
	if err != nil {
		return nil, err
	}
	for _, workflow := range []dbos.Workflow[job, int]{dbosStep, dbosThreeSteps, dbosWait, dbosFanOut, dbosSleeps, dbosLarge} {
		dbos.RegisterWorkflow(e.engine, workflow)
	}
	return e, dbos.Launch(e.engine)
}

func openSQLite(path string) (*sql.DB, error) {
	// DBOS's default, synchronous(NORMAL), does not sync a commit.
	settings := url.Values{"_txlock": {"immediate"}, "_pragma": {
		"journal_mode(WAL)", "synchronous(FULL)", "busy_timeout(5000)",
		"foreign_keys(ON)", "cache_size(-65536)", "temp_store(MEMORY)",
	}}
	db, err := sql.Open("sqlite", "file:"+path+"?"+settings.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // writers then wait in Go, not in SQLite's slower busy handler
	return db, nil
}

func dbosStep(ctx dbos.Context, j job) (int, error) {
	return dbos.RunAsStep(ctx, func(context.Context) (int, error) { return len(j.Text), nil })
}

func dbosThreeSteps(ctx dbos.Context, j job) (n int, err error) {
	for i := 0; i < stepsPerRun && err == nil; i++ {
		n, err = dbosStep(ctx, j)
	}
	return n, err
}

func dbosWait(ctx dbos.Context, j job) (int, error) {
	if _, err := dbosStep(ctx, j); err != nil {
		return 0, err
	}
	if _, err := dbos.Recv[int](ctx, "approved", time.Hour); err != nil {
		return 0, err
	}
	return dbosStep(ctx, j)
}

func dbosFanOut(ctx dbos.Context, j job) (_ int, err error) {
	children := make([]dbos.WorkflowHandle[int], j.Size)
	for i := range children {
		children[i], err = dbos.RunWorkflow(ctx, dbosStep, job{})
		if err != nil {
			return 0, err
		}
	}
	for _, child := range children {
		if _, err := child.GetResult(dbos.WithHandlePollingInterval(dbosPollInterval)); err != nil {
			return 0, err
		}
	}
	return len(children), nil
}

func dbosSleeps(ctx dbos.Context, j job) (int, error) {
	for range j.Size {
		if _, err := dbos.Sleep(ctx, shortSleep); err != nil {
			return 0, err
		}
	}
	return j.Size, nil
}

func dbosLarge(ctx dbos.Context, j job) (int, error) {
	text, err := dbos.RunAsStep(ctx, func(context.Context) (string, error) { return largeResult(j.Size), nil })
	return len(text), err
}

func (e *dbosEngine) run(_ context.Context, shape string, size int) error {
	if err := e.makeQueue(shape); err != nil {
		return err
	}
	jobs := e.jobs.jobsFor(shape, size)
	ids := make([]string, len(jobs))
	wait, err := startAll(len(jobs), func(i int) (func() error, error) {
		// Ids that grow in order are indexed faster than the random ones that DBOS would make.
		ids[i] = fmt.Sprintf("%012d", e.lastID.Add(1))
		return e.start(shape, ids[i], jobs[i])
	})
	if err == nil && shape == shapeWait {
		err = inParallel(len(jobs), func(i int) error { return dbos.Send(e.engine, ids[i], i, "approved") })
	}
	if err != nil {
		return err
	}
	return wait()
}

func (e *dbosEngine) makeQueue(shape string) (err error) {
	limit, needsQueue := map[string]dbos.QueueOption{
		shapeKeyed:   dbos.WithPartitionConcurrency(1),
		shapeLimited: dbos.WithRateLimiter(&dbos.RateLimiter{Limit: highLimit, Period: time.Minute}),
	}[shape]
	if needsQueue && e.queue == nil {
		e.queue, err = dbos.RegisterQueue(e.engine, shape, limit, dbos.WithQueueBasePollingInterval(dbosPollInterval))
	}
	return err
}

func (e *dbosEngine) start(shape, id string, j job) (wait func() error, err error) {
	workflow := dbosThreeSteps
	options := []dbos.WorkflowOption{dbos.WithWorkflowID(id)}
	switch shape {
	case shapeSteps:
	case shapeKeyed:
		options = append(options, dbos.WithQueue(e.queue), dbos.WithQueuePartitionKey(j.Key))
	case shapeLimited:
		options = append(options, dbos.WithQueue(e.queue))
	case shapeWait:
		workflow = dbosWait
	case shapeFanOut:
		workflow = dbosFanOut
	case shapeSleeps:
		workflow = dbosSleeps
	case shapeLarge:
		workflow = dbosLarge
	default:
		return nil, errors.ErrUnsupported
	}
	handle, err := dbos.RunWorkflow(e.engine, workflow, j, options...)
	return func() error {
		_, err := handle.GetResult(dbos.WithHandlePollingInterval(dbosPollInterval))
		return err
	}, err
}

func (e *dbosEngine) close() error { return dbos.Shutdown(e.engine, 5*time.Second) }
