package main

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

// A flowEngine is pager's flow engine, running on a store.
type flowEngine struct {
	db      *store.DB
	engine  *flow.Engine
	byShape map[string]*flow.Flow[job, int]
	sleeper *flow.Flow[job, int] // sleeps for a month
	jobs    jobMaker
	stopped chan error
}

var approved = flow.NewEvent[int]("approved")

func openFlow(ctx context.Context, p place) (_ *flowEngine, err error) {
	e := &flowEngine{stopped: make(chan error)}
	if p.url != "" {
		e.db, err = postgres.Connect(ctx, p.url)
	} else {
		e.db, err = store.Open(p.path)
	}
	if err != nil {
		return nil, err
	}
	e.engine = flow.New(e.db, flow.Config{Logger: errorLogger(), Max: maxWorking})
	if err := e.define(); err != nil {
		return nil, errors.Join(err, e.db.Close())
	}
	go func() { e.stopped <- e.engine.Run(ctx) }()
	for ctx.Err() == nil {
		if _, leads := e.db.Leading(); leads {
			break
		}
		time.Sleep(100 * time.Microsecond)
	}
	return e, nil
}

func (e *flowEngine) define() (err error) {
	define := func(spec flow.Spec[job], fn func(context.Context, job) (int, error)) *flow.Flow[job, int] {
		spec.Together.Max = maxWorking
		f, defineErr := flow.Define(e.engine, spec, fn)
		err = errors.Join(err, defineErr)
		return f
	}
	ownKey := func(j job) string { return j.Key }
	sameKey := func(job) string { return "key" }
	child := define(flow.Spec[job]{Name: "child"}, flowStep)
	fanOut := func(ctx context.Context, j job) (int, error) {
		results, err := flow.Map(ctx, "children", child, make([]job, j.Size))
		return len(results), err
	}

	e.sleeper = define(flow.Spec[job]{Name: "sleeper"}, flowSleepsAMonth)
	e.byShape = map[string]*flow.Flow[job, int]{}
	for _, f := range []*flow.Flow[job, int]{
		define(flow.Spec[job]{Name: shapeSteps}, flowThreeSteps),
		define(flow.Spec[job]{Name: shapeKeyed, Key: ownKey, Together: flow.Together{PerKey: 1}}, flowThreeSteps),
		define(flow.Spec[job]{Name: shapeWait}, flowWait),
		define(flow.Spec[job]{Name: shapeFanOut}, fanOut),
		define(flow.Spec[job]{Name: shapeSleeps}, flowSleeps),
		define(flow.Spec[job]{Name: shapeLimited, Pace: flow.Pace{PerMinute: highLimit}}, flowThreeSteps),
		define(flow.Spec[job]{Name: shapeLarge}, flowLarge),
		define(flow.Spec[job]{Name: shapeOneKey, Key: sameKey, Together: flow.Together{PerKey: highLimit}}, flowThreeSteps),
		define(flow.Spec[job]{Name: shapeLong}, flowSteps),
	} {
		if f != nil {
			e.byShape[f.Name()] = f
		}
	}
	return err
}

func flowStep(ctx context.Context, j job) (int, error) {
	return flow.Step(ctx, "measure", func(context.Context) (int, error) { return len(j.Text), nil })
}

func flowSteps(ctx context.Context, j job) (n int, err error) {
	for i := 0; i < j.Size && err == nil; i++ {
		n, err = flowStep(ctx, j)
	}
	return n, err
}

func flowThreeSteps(ctx context.Context, j job) (int, error) {
	j.Size = stepsPerRun
	return flowSteps(ctx, j)
}

func flowWait(ctx context.Context, j job) (int, error) {
	if _, err := flowStep(ctx, j); err != nil {
		return 0, err
	}
	if _, ok := approved.Wait(ctx, "approval", j.Key, time.Hour); !ok {
		return 0, flow.NoRetry(errors.New("the event did not come"))
	}
	return flowStep(ctx, j)
}

func flowSleeps(ctx context.Context, j job) (int, error) {
	for range j.Size {
		flow.Sleep(ctx, "pause", shortSleep)
	}
	return j.Size, nil
}

func flowSleepsAMonth(ctx context.Context, _ job) (int, error) {
	flow.Sleep(ctx, "a month", 30*24*time.Hour)
	return 0, nil
}

func flowLarge(ctx context.Context, j job) (int, error) {
	text, err := flow.Step(ctx, "fetch", func(context.Context) (string, error) { return largeResult(j.Size), nil })
	return len(text), err
}

func (e *flowEngine) run(ctx context.Context, shape string, size int) error {
	jobs := e.jobs.jobsFor(shape, size)
	wait, err := e.startAll(ctx, shape, jobs)
	if err == nil && shape == shapeWait {
		err = inParallel(len(jobs), func(i int) error { return approved.Emit(ctx, e.engine, jobs[i].Key, i) })
	}
	if err != nil {
		return err
	}
	return wait()
}

func (e *flowEngine) startAll(ctx context.Context, shape string, jobs []job) (waitForAll func() error, err error) {
	return startAll(len(jobs), func(i int) (func() error, error) {
		run, err := e.byShape[shape].Start(ctx, jobs[i])
		return func() error {
			_, err := run.Wait(ctx)
			return err
		}, err
	})
}

func (e *flowEngine) close() error {
	err := e.db.Close()
	if runErr := <-e.stopped; !errors.Is(runErr, store.ErrClosed) {
		return errors.Join(err, runErr)
	}
	return err
}
