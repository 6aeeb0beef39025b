package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pager/pager/flow"
)

// A surge is a lot of work that comes at once. prepare returns the function that sets it
// off and waits for its end.
type surge struct {
	name    string
	prepare func(context.Context, *flowEngine) (func() error, error)
}

// measureStalls measures the longest that an unrelated start takes during each surge.
func measureStalls(ctx context.Context, o options) (targets []target, err error) {
	fmt.Println("\nThe slowest unrelated start")
	for _, s := range []surge{
		{name: "one event wakes 10,000 runs", prepare: prepareWaking},
		{name: "200 runs each save 3.5 MB", prepare: prepareLargeResults},
	} {
		for _, store := range o.stores {
			var slowest time.Duration
			err := o.withFlow(ctx, store, func(e *flowEngine) (err error) {
				slowest, err = slowestStartDuring(ctx, e, s)
				return err
			})
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
			what := store + ": " + s.name
			fmt.Printf("  %-40s %6.0f ms\n", what, millis(slowest))
			targets = append(targets, atMost(what+", stall in ms", millis(slowest), 250))
		}
	}
	return targets, nil
}

func prepareWaking(ctx context.Context, e *flowEngine) (func() error, error) {
	wait, err := e.startAll(ctx, shapeWait, slices.Repeat([]job{{Text: input(), Key: "all"}}, 10_000))
	if err != nil {
		return nil, err
	}
	return func() error {
		if err := approved.Emit(ctx, e.engine, "all", 1); err != nil {
			return err
		}
		return wait()
	}, e.waitUntilIdle(ctx)
}

func prepareLargeResults(ctx context.Context, e *flowEngine) (func() error, error) {
	return func() error {
		wait, err := e.startAll(ctx, shapeLarge, slices.Repeat([]job{{Size: 3_500_000}}, 200))
		if err != nil {
			return err
		}
		return wait()
	}, nil
}

func slowestStartDuring(ctx context.Context, e *flowEngine, s surge) (slowest time.Duration, err error) {
	work, err := s.prepare(ctx, e)
	if err != nil {
		return 0, err
	}
	termEnded, _ := e.db.Leading()
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		began := time.Now()
		if _, err := e.byShape[shapeSteps].Start(ctx, job{Text: input()}); err != nil {
			return 0, err
		}
		slowest = max(slowest, time.Since(began))
		select {
		case err := <-done:
			return slowest, err
		case <-termEnded:
			return 0, errors.New("the leader lost its lead")
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// waitUntilIdle waits until no run is queued or working.
func (e *flowEngine) waitUntilIdle(ctx context.Context) error {
	for _, status := range []flow.Status{flow.Queued, flow.Working} {
		for {
			if err := ctx.Err(); err != nil {
				return err
			}
			page, err := e.engine.Runs(flow.Query{Status: status, Limit: 1})
			if err != nil {
				return err
			}
			if len(page) == 0 {
				break
			}
			time.Sleep(time.Millisecond)
		}
	}
	return nil
}
