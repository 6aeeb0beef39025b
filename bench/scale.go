package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// compareLengths compares the time of a flow of 1,000 steps with that of one of 100.
func compareLengths(ctx context.Context, o options) (_ []target, err error) {
	s, err := openFlow(o.dir, "steps.db")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	runOf := func(steps int) func() error {
		return func() error {
			wait, err := startFlow(ctx, s.long, steps)
			if err != nil {
				return err
			}
			return wait()
		}
	}
	times, err := medianTimes(o.length, runOf(100), runOf(1000))
	if err != nil {
		return nil, err
	}
	fmt.Printf("\none run of 100 steps: %.1f ms; of 1,000 steps: %.1f ms\n", millis(times[0]), millis(times[1]))
	return []target{atMost("time of 1,000 steps, to that of 100", millis(times[1])/millis(times[0]), 12)}, nil
}

// compareSleepers compares a store full of sleeping runs with an empty one.
func compareSleepers(ctx context.Context, o options) (_ []target, err error) {
	const empty, full = "empty.db", "full.db"
	heap, err := addSleepingRuns(ctx, o, full)
	if err != nil {
		return nil, err
	}
	startUps, err := medianTimes(o.length, startUp(ctx, o.dir, empty), startUp(ctx, o.dir, full))
	if err != nil {
		return nil, err
	}
	var systems []system
	for _, name := range []string{empty, full} {
		s, openErr := openFlow(o.dir, name)
		if openErr != nil {
			return nil, openErr
		}
		defer func() { err = errors.Join(err, s.close()) }()
		systems = append(systems, s)
	}
	rates, err := medianRates(ctx, o, systems...)
	if err != nil {
		return nil, err
	}

	fmt.Printf("\n%-28s %14s %12s\n", "sleeping runs", "runs a second", "start-up")
	for i, n := range []int{0, o.sleepers} {
		fmt.Printf("%-28d %14.0f %9.2f ms\n", n, rates[i], millis(startUps[i]))
	}
	return []target{
		atMost("heap that the sleeping runs add, in MB", heap/1e6, 10),
		atMost("time to start up with them, to that without", millis(startUps[1])/millis(startUps[0]), 1.5),
		atMost("time per run with them, to that without", rates[0]/rates[1], 1.5),
	}, nil
}

// startUp returns a function that opens the store, finishes one run, and closes it.
func startUp(ctx context.Context, dir, name string) func() error {
	return func() error {
		s, err := openFlow(dir, name)
		if err != nil {
			return err
		}
		return errors.Join(runOnce(ctx, s), s.close())
	}
}

// addSleepingRuns fills a store with runs that sleep, and returns by how many bytes that
// grew the heap of the engine that ran them.
func addSleepingRuns(ctx context.Context, o options, name string) (_ float64, err error) {
	s, err := openFlow(o.dir, name)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	before := heapInUse()
	for left := o.sleepers; left > 0; left -= maxWorking {
		err := s.db.Update(func(tx *store.Tx) error {
			for range min(left, maxWorking) {
				if _, err := s.sleeper.StartIn(tx, input()); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
		if err := s.waitUntilIdle(ctx); err != nil {
			return 0, err
		}
	}
	return heapInUse() - before, nil
}

// waitUntilIdle waits until no run is queued or working.
func (s *flowSystem) waitUntilIdle(ctx context.Context) error {
	for _, status := range []flow.Status{flow.Queued, flow.Working} {
		for {
			if err := ctx.Err(); err != nil {
				return err
			}
			page, err := s.engine.Runs(flow.Query{Status: status, Limit: 1})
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

func heapInUse() float64 {
	runtime.GC()
	runtime.GC() // a sync.Pool lets go at the second collection
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
