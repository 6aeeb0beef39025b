package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/pager/pager/records/store"
)

// compareSleepersOn returns a comparison of a store full of sleeping runs with an empty one.
func compareSleepersOn(store string) func(context.Context, options) ([]target, error) {
	return func(ctx context.Context, o options) (targets []target, err error) {
		err = o.withPlace(ctx, store, func(empty place) error {
			return o.withPlace(ctx, store, func(full place) (err error) {
				targets, err = compareSleepers(ctx, o, store, empty, full)
				return err
			})
		})
		return targets, err
	}
}

func compareSleepers(ctx context.Context, o options, store string, empty, full place) ([]target, error) {
	var heap float64
	err := withFlowAt(ctx, full, func(e *flowEngine) error {
		before := heapInUse()
		err := e.addSleepingRuns(ctx, o.sleepers)
		heap = heapInUse() - before
		return err
	})
	if err != nil {
		return nil, err
	}
	startUps, err := medianTimes(o.length, startUp(ctx, empty), startUp(ctx, full))
	if err != nil {
		return nil, err
	}
	rates, err := medianOfRounds(o.rounds, []place{empty, full}, func(p place) (rate float64, err error) {
		err = withFlowAt(ctx, p, func(e *flowEngine) (err error) {
			rate, err = throughput(func(size int) error { return e.run(ctx, shapeSteps, size) }, o.length)
			return err
		})
		return rate, err
	})
	if err != nil {
		return nil, err
	}

	fmt.Printf("\n%-28s %14s %12s\n", "sleeping runs, "+store, "runs a second", "start-up")
	for i, n := range []int{0, o.sleepers} {
		fmt.Printf("%-28d %14.0f %9.2f ms\n", n, rates[i], millis(startUps[i]))
	}
	return []target{
		atMost(store+": heap that the sleeping runs add, in MB", heap/1e6, 10),
		atMost(store+": time to start up with them, to that without", millis(startUps[1])/millis(startUps[0]), 1.5),
		atMost(store+": time per run with them, to that without", rates[0]/rates[1], 1.5),
	}, nil
}

// startUp returns a function that opens the store, finishes one run, and closes it.
func startUp(ctx context.Context, p place) func() error {
	return func() error {
		return withFlowAt(ctx, p, func(e *flowEngine) error { return e.run(ctx, shapeSteps, 1) })
	}
}

func (e *flowEngine) addSleepingRuns(ctx context.Context, count int) error {
	for left := count; left > 0; left -= maxWorking {
		err := e.db.Update(func(tx *store.Tx) error {
			for range min(left, maxWorking) {
				if _, err := e.sleeper.StartIn(tx, job{Text: input()}); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := e.waitUntilIdle(ctx); err != nil {
			return err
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
