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
	starters    = 64
	room        = 1000 // runs that may work at once
)

func input() string { return strings.Repeat("x", 200) }

// A system runs the workload.
type system interface {
	// start returns once a run is durable, and wait once its end is.
	start(ctx context.Context) (wait func() error, err error)
	close() error
}

// throughput returns runs a second over one burst that lasts about length. The
// smaller bursts that find its size are the warm-up.
func throughput(ctx context.Context, s system, length time.Duration) (float64, error) {
	for n := starters; ; {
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
	err := share(n, func(i int) (err error) {
		waits[i], err = s.start(ctx)
		return cmp.Or(err, ctx.Err())
	})
	if err == nil {
		err = share(n, func(i int) error { return waits[i]() })
	}
	return time.Since(began), err
}

// share has the starters call fn for 0 to n-1.
func share(n int, fn func(i int) error) error {
	var next atomic.Int64
	var group errgroup.Group
	for range starters {
		group.Go(func() (err error) {
			for err == nil {
				i := int(next.Add(1)) - 1
				if i >= n {
					break
				}
				err = fn(i)
			}
			return err
		})
	}
	return group.Wait()
}

func loneRun(ctx context.Context, s system) error {
	wait, err := s.start(ctx)
	if err != nil {
		return err
	}
	return cmp.Or(wait(), ctx.Err())
}

// inTurns measures each subject in turn, for some rounds, so that a change in the
// machine's load falls on all alike. It returns each one's results.
func inTurns[S, T any](rounds int, subjects []S, measure func(S) (T, error)) ([][]T, error) {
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

// medianTimes calls each function again and again for about length in all, and
// returns its median time. A turn is long enough to run with warm caches.
func medianTimes(length time.Duration, fns ...func() error) (medians []time.Duration, err error) {
	const turn = 100 * time.Millisecond
	turns, err := inTurns(int(max(length/turn, 1)), fns, func(fn func() error) (times []time.Duration, err error) {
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
	rounds, err := inTurns(o.rounds, systems, func(s system) (float64, error) { return throughput(ctx, s, o.length) })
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
