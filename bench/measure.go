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

// medianTimes calls each function again and again for about length in all, and
// returns its median time. They take turns, so that a change in the machine's
// load falls on all alike; a turn is long enough to run with warm caches.
func medianTimes(length time.Duration, fns ...func() error) ([]time.Duration, error) {
	const turn = 100 * time.Millisecond
	times := make([][]time.Duration, len(fns))
	for range max(length/turn, 1) {
		for i, fn := range fns {
			for end := time.Now().Add(turn); time.Now().Before(end); {
				began := time.Now()
				if err := fn(); err != nil {
					return nil, err
				}
				times[i] = append(times[i], time.Since(began))
			}
		}
	}
	medians := make([]time.Duration, len(fns))
	for i := range fns {
		medians[i] = median(times[i])
	}
	return medians, nil
}

// medianRates returns each system's median throughput over rounds in which they
// take turns.
func medianRates(ctx context.Context, o options, systems ...system) ([]float64, error) {
	rates := make([][]float64, len(systems))
	for range o.rounds {
		for i, s := range systems {
			rate, err := throughput(ctx, s, o.length)
			if err != nil {
				return nil, err
			}
			rates[i] = append(rates[i], rate)
		}
	}
	medians := make([]float64, len(systems))
	for i := range systems {
		medians[i] = median(rates[i])
	}
	return medians, nil
}

func median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
