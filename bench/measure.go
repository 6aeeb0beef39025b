package main

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// The workload is a flow of three trivial steps, each saved, on a 200-byte input.
const (
	stepsPerRun = 3
	concurrency = 64   // goroutines that start runs or send requests
	maxWorking  = 1000 // runs that may work at once
)

func input() string { return strings.Repeat("x", 200) }

// A system runs the workload.
type system interface {
	// start returns once a new run is stored. wait returns once the run has ended
	// and that is stored too.
	start(ctx context.Context) (wait func() error, err error)
	close() error
}

// throughput returns runs a second over one burst that lasts about length. It tries
// larger and larger bursts until one is long enough. The earlier ones are the warm-up.
func throughput(ctx context.Context, s system, length time.Duration) (float64, error) {
	for n := concurrency; ; {
		took, err := burst(ctx, s, n)
		if err != nil || took > length*2/3 {
			return float64(n) / took.Seconds(), err
		}
		n = int(float64(n) * min(8, length.Seconds()/took.Seconds()))
	}
}

// burst starts n runs without waiting for any, and then waits for them all.
func burst(ctx context.Context, s system, n int) (time.Duration, error) {
	waits := make([]func() error, n)
	runtime.GC()
	began := time.Now()
	err := inParallel(n, func(i int) (err error) {
		if err := ctx.Err(); err != nil {
			return err
		}
		waits[i], err = s.start(ctx)
		return err
	})
	if err == nil {
		err = inParallel(n, func(i int) error { return waits[i]() })
	}
	return time.Since(began), err
}

// inParallel calls fn for 0 to n-1, from a fixed number of goroutines.
func inParallel(n int, fn func(i int) error) error {
	var next atomic.Int64
	var group errgroup.Group
	for range concurrency {
		group.Go(func() error {
			for {
				i := int(next.Add(1)) - 1
				if i >= n {
					return nil
				}
				if err := fn(i); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}

func runOnce(ctx context.Context, s system) error {
	wait, err := s.start(ctx)
	if err != nil {
		return err
	}
	if err := wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// interleave measures each subject in turn, for some rounds, so that a change in the
// machine's load falls on all alike. It returns each one's results.
func interleave[S, T any](rounds int, subjects []S, measure func(S) (T, error)) ([][]T, error) {
	results := make([][]T, len(subjects))
	for range rounds {
		for i, s := range subjects {
			result, err := measure(s)
			if err != nil {
				return nil, err
			}
			results[i] = append(results[i], result)
		}
	}
	return results, nil
}

// medianTimes calls each function repeatedly for about length in all, and returns
// the median time of each. They take turns, each long enough to run with warm caches.
func medianTimes(length time.Duration, fns ...func() error) (medians []time.Duration, err error) {
	const turn = 100 * time.Millisecond
	turns, err := interleave(int(max(length/turn, 1)), fns, func(fn func() error) (times []time.Duration, err error) {
		for end := time.Now().Add(turn); err == nil && time.Now().Before(end); {
			began := time.Now()
			err = fn()
			times = append(times, time.Since(began))
		}
		return times, err
	})
	for _, times := range turns {
		medians = append(medians, median(slices.Concat(times...)))
	}
	return medians, err
}

// medianRates returns each system's median throughput.
func medianRates(ctx context.Context, o options, systems ...system) (medians []float64, err error) {
	rounds, err := interleave(o.rounds, systems, func(s system) (float64, error) { return throughput(ctx, s, o.length) })
	for _, rates := range rounds {
		medians = append(medians, median(rates))
	}
	return medians, err
}

func median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
