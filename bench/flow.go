package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/records/store/postgres/pgtest"
)

// A flowSystem is pager's flow engine, running on a store.
type flowSystem struct {
	db      *store.DB
	engine  *flow.Engine
	three   *flow.Flow[string, int] // the workload
	long    *flow.Flow[int, int]    // has as many steps as its input says
	sleeper *flow.Flow[string, int] // sleeps for a month
	cancel  context.CancelFunc
	stopped chan error
}

func openFlow(dir, name string) (*flowSystem, error) {
	db, err := store.Open(filepath.Join(dir, name))
	if err != nil {
		return nil, err
	}
	return newFlow(db)
}

// flowOnPostgres has a server to itself, as River has.
type flowOnPostgres struct {
	*flowSystem
	server *pgtest.Server
}

func openFlowOnPostgres(ctx context.Context, dir string) (system, error) {
	server, err := pgtest.NewServer(dir)
	if err != nil {
		return nil, err
	}
	backend, err := postgres.Await(ctx, server.URL)
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	s, err := newFlow(store.New(backend))
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return flowOnPostgres{flowSystem: s, server: server}, nil
}

func (s flowOnPostgres) close() error { return errors.Join(s.flowSystem.close(), s.server.Close()) }

func newFlow(db *store.DB) (*flowSystem, error) {
	s := &flowSystem{db: db, engine: flow.New(db, flow.Config{Logger: errorLogger(), Max: maxWorking}), stopped: make(chan error)}
	if err := s.define(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(context.Background())
	go func() { s.stopped <- s.engine.Run(ctx) }()
	return s, nil
}

func (s *flowSystem) define() error {
	var errs [3]error
	together := flow.Together{Max: maxWorking}
	s.three, errs[0] = flow.Define(s.engine, flow.Spec[string]{Name: "three", Together: together},
		func(ctx context.Context, in string) (int, error) { return flowSteps(ctx, in, stepsPerRun) })
	s.long, errs[1] = flow.Define(s.engine, flow.Spec[int]{Name: "long"},
		func(ctx context.Context, steps int) (int, error) { return flowSteps(ctx, "", steps) })
	s.sleeper, errs[2] = flow.Define(s.engine, flow.Spec[string]{Name: "sleeper", Together: together},
		func(ctx context.Context, _ string) (int, error) {
			flow.Sleep(ctx, "a month", 30*24*time.Hour)
			return 0, nil
		})
	return errors.Join(errs[:]...)
}

func flowSteps(ctx context.Context, in string, steps int) (n int, err error) {
	for i := 0; i < steps && err == nil; i++ {
		n, err = flow.Step(ctx, "measure", func(context.Context) (int, error) { return len(in), nil })
	}
	return n, err
}

func (s *flowSystem) start(ctx context.Context) (func() error, error) {
	return startFlow(ctx, s.three, input())
}

func startFlow[In any](ctx context.Context, f *flow.Flow[In, int], in In) (wait func() error, err error) {
	run, err := f.Start(ctx, in)
	return func() error {
		_, err := run.Wait(ctx)
		return err
	}, err
}

func (s *flowSystem) close() error {
	s.cancel()
	return errors.Join(<-s.stopped, s.db.Close())
}
