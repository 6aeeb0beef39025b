package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite"
)

// dbosSystem runs each workflow in the process that starts it, with no queue,
// which is DBOS's fastest way.
type dbosSystem struct {
	engine dbos.Context
	last   atomic.Int64
}

func openDBOS(ctx context.Context, dir string) (system, error) {
	// DBOS's default, synchronous(NORMAL), does not sync a commit.
	settings := url.Values{"_txlock": {"immediate"}, "_pragma": {
		"journal_mode(WAL)", "synchronous(FULL)", "busy_timeout(5000)", "foreign_keys(ON)", "cache_size(-65536)", "temp_store(MEMORY)",
	}}
	db, err := sql.Open("sqlite", "file:"+filepath.Join(dir, "dbos.db")+"?"+settings.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // writers then wait in Go, not in SQLite's slower busy handler
	engine, err := dbos.NewContext(ctx, dbos.Config{
		AppName: "bench", ApplicationVersion: "1", SQLiteSystemDB: db, Logger: errorLogger(),
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	dbos.RegisterWorkflow(engine, dbosSteps)
	return &dbosSystem{engine: engine}, dbos.Launch(engine)
}

func dbosSteps(ctx dbos.Context, in string) (n int, err error) {
	for i := 0; i < stepsPerRun && err == nil; i++ {
		n, err = dbos.RunAsStep(ctx, func(context.Context) (int, error) { return len(in), nil })
	}
	return n, err
}

func (s *dbosSystem) start(context.Context) (func() error, error) {
	handle, err := dbos.RunWorkflow(s.engine, dbosSteps, input(), dbos.WithWorkflowID(s.nextID()))
	return func() error {
		_, err := handle.GetResult(dbos.WithHandlePollingInterval(time.Millisecond))
		return err
	}, err
}

// nextID gives ids that grow in order, which SQLite indexes faster than the
// random ones that DBOS would make.
func (s *dbosSystem) nextID() string { return fmt.Sprintf("%012d", s.last.Add(1)) }

func (s *dbosSystem) close() error { return dbos.Shutdown(s.engine, 5*time.Second) }
