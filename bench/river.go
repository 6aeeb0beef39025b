package main

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/pager/pager/records/store/postgres/pgtest"
)

type riverArgs struct{ Input string }

func (riverArgs) Kind() string { return "three" }

// riverSystem runs a job of resumable steps. Each commits its checkpoint, and the
// last commits the job's completion instead.
type riverSystem struct {
	server *pgtest.Server
	pool   *pgxpool.Pool
	client *river.Client[pgx.Tx]
	ends   sync.Map // job id to chan error, so that waiting needs no polling
}

func openRiver(ctx context.Context, dir string) (system, error) {
	server, err := pgtest.NewServer(dir)
	if err != nil {
		return nil, err
	}
	s := &riverSystem{server: server}
	if err := s.connect(ctx); err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return s, nil
}

func (s *riverSystem) connect(ctx context.Context) (err error) {
	s.pool, err = pgxpool.New(ctx, s.server.URL+"&pool_max_conns=32")
	if err != nil {
		return err
	}
	driver := riverpgxv5.New(s.pool)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: errorLogger()})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(s.work))
	s.client, err = river.NewClient(driver, &river.Config{
		Logger:  errorLogger(),
		Workers: workers,
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: maxWorking}},
		// The least that River allows. It is told of new jobs, so it need not poll
		// that fast, and so costs the other systems nothing while it is idle.
		FetchCooldown:     time.Millisecond,
		FetchPollInterval: 100 * time.Millisecond,
	})
	if err != nil {
		return err
	}
	return s.client.Start(ctx)
}

func (s *riverSystem) work(ctx context.Context, job *river.Job[riverArgs]) error {
	for step := 1; step <= stepsPerRun; step++ {
		river.ResumableStep(ctx, strconv.Itoa(step), nil, func(ctx context.Context) error {
			save := river.ResumableSetStepTx[*riverpgxv5.Driver, pgx.Tx, riverArgs]
			if step == stepsPerRun {
				save = river.JobCompleteTx[*riverpgxv5.Driver, pgx.Tx, riverArgs]
			}
			err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
				_, err := save(ctx, tx, job)
				return err
			})
			if err != nil || step == stepsPerRun {
				s.end(job.ID) <- err
			}
			return err
		})
	}
	return nil
}

func (s *riverSystem) end(job int64) chan error {
	end, _ := s.ends.LoadOrStore(job, make(chan error, 1))
	return end.(chan error)
}

func (s *riverSystem) start(ctx context.Context) (func() error, error) {
	inserted, err := s.client.Insert(ctx, riverArgs{Input: input()}, &river.InsertOpts{MaxAttempts: 1})
	return func() error {
		defer s.ends.Delete(inserted.Job.ID)
		select {
		case err := <-s.end(inserted.Job.ID):
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}, err
}

func (s *riverSystem) close() error {
	err := s.client.Stop(context.Background())
	s.pool.Close()
	return errors.Join(err, s.server.Close())
}
