package main

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// riverCanExpress leaves out the shapes that need River Pro: sequences, signals, workflows
// and global limits. A job could loop by snoozing, but River stores snoozes in batches,
// many milliseconds apart.
func riverCanExpress(shape string) bool { return shape == shapeSteps || shape == shapeLarge }

type riverArgs struct{ Job job }

func (riverArgs) Kind() string { return "job" }

// A riverEngine runs a job of resumable steps. Each commits its checkpoint, and the
// last commits the job's completion instead.
type riverEngine struct {
	pool   *pgxpool.Pool
	client *river.Client[pgx.Tx]
	jobs   jobMaker
	ends   sync.Map // job id to chan error, so that waiting needs no polling
}

func openRiver(ctx context.Context, p place) (engine, error) {
	pool, err := newPeerPool(ctx, p)
	if err != nil {
		return nil, err
	}
	s := &riverEngine{pool: pool}
	if err := s.startClient(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	return s, nil
}

func (s *riverEngine) startClient(ctx context.Context) error {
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
		// The least that River allows. It is told of new jobs, so it need not poll that fast.
		FetchCooldown:     time.Millisecond,
		FetchPollInterval: 100 * time.Millisecond,
	})
	if err != nil {
		return err
	}
	return s.client.Start(ctx)
}

func (s *riverEngine) work(ctx context.Context, job *river.Job[riverArgs]) error {
	if size := job.Args.Job.Size; size > 0 {
		err := s.completeWithOutput(ctx, job, largeResult(size))
		s.end(job.ID) <- err
		return err
	}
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

func (s *riverEngine) completeWithOutput(ctx context.Context, job *river.Job[riverArgs], output string) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// With river.RecordOutput, the client would write the output a second time.
		if _, err := s.client.JobUpdateTx(ctx, tx, job.ID, &river.JobUpdateParams{Output: output}); err != nil {
			return err
		}
		_, err := river.JobCompleteTx[*riverpgxv5.Driver](ctx, tx, job)
		return err
	})
}

func (s *riverEngine) end(job int64) chan error {
	end, _ := s.ends.LoadOrStore(job, make(chan error, 1))
	return end.(chan error)
}

func (s *riverEngine) run(ctx context.Context, shape string, size int) error {
	jobs := s.jobs.jobsFor(shape, size)
	return startThenWait(len(jobs), func(i int) (func() error, error) { return s.start(ctx, jobs[i]) })
}

func (s *riverEngine) start(ctx context.Context, j job) (func() error, error) {
	inserted, err := s.client.Insert(ctx, riverArgs{Job: j}, &river.InsertOpts{MaxAttempts: 1})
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

func (s *riverEngine) close() error {
	err := s.client.Stop(context.Background())
	s.pool.Close()
	return err
}
