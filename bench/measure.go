package main

import (
	"cmp"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A workload does so many units of work.
type workload func(size int) error

// throughput returns the units a second of one workload that lasts about length. It tries
// larger and larger ones until one is long enough. The earlier ones are the warm-up.
func throughput(work workload, length time.Duration) (float64, error) {
	if err := work(concurrency); err != nil { // opens connections, and so says little
		return 0, err
	}
	for size := concurrency; ; {
		took, err := timeOf(work, size)
		if err != nil || took > length*2/3 {
			return float64(size) / took.Seconds(), err
		}
		size = int(float64(size) * min(16, length.Seconds()/took.Seconds()))
	}
}

func timeAfterWarmUp(work workload, size int) (time.Duration, error) {
	if err := work(min(size, concurrency)); err != nil {
		return 0, err
	}
	return timeOf(work, size)
}

func timeOf(work workload, size int) (time.Duration, error) {
	runtime.GC()
	began := time.Now()
	err := work(size)
	return time.Since(began), err
}

// A starter returns once the run with a number is stored. wait returns once that run has
// ended, and that is stored too.
type starter func(number int) (wait func() error, err error)

// startThenWait starts n runs without waiting for any, and then waits for them all.
func startThenWait(n int, start starter) error {
	wait, err := startAll(n, start)
	if err != nil {
		return err
	}
	return wait()
}

func startAll(n int, start starter) (waitForAll func() error, err error) {
	waits := make([]func() error, n)
	err = inParallel(n, func(i int) (err error) {
		waits[i], err = start(i)
		return err
	})
	return func() error { return inParallel(n, func(i int) error { return waits[i]() }) }, err
}

// inParallel calls fn for 0 to n-1, from a fixed number of goroutines.
func inParallel(n int, fn func(i int) error) error {
	if n == 1 {
		return fn(0)
	}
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

// medianOfRounds is interleave, but returns each subject's median.
func medianOfRounds[S any](rounds int, subjects []S, measure func(S) (float64, error)) (medians []float64, err error) {
	results, err := interleave(rounds, subjects, measure)
	for _, values := range results {
		medians = append(medians, median(values))
	}
	return medians, err
}

// medianRates returns the median throughput of each workload.
func medianRates(o options, workloads ...workload) ([]float64, error) {
	return medianOfRounds(o.rounds, workloads, func(work workload) (float64, error) { return throughput(work, o.length) })
}

func median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
