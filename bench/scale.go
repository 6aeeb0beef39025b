package main

import (
	"context"
	"fmt"
)

// compareScaling compares the time of each shape with that of ten times as much.
func compareScaling(ctx context.Context, o options) (targets []target, err error) {
	fmt.Println("\nTen times the work")
	for _, s := range o.chosenShapes() {
		for _, store := range o.stores {
			sizes := []int{s.smallSize, 10 * s.smallSize}
			times, err := medianOfRounds(o.rounds, sizes, func(size int) (float64, error) {
				return timeOfFlow(ctx, o, store, s, size)
			})
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", s.name, store, err)
			}
			what := s.name + ", " + store
			fmt.Printf("  %-18s %5d: %6.1f ms  %6d: %6.1f ms\n", what, sizes[0], times[0], sizes[1], times[1])
			targets = append(targets, atMost(what+": time of ten times the work", times[1]/times[0], 12))
		}
	}
	return targets, nil
}

// timeOfFlow returns the milliseconds that flow takes for some work on a new store.
func timeOfFlow(ctx context.Context, o options, store string, s shape, size int) (ms float64, err error) {
	err = o.withFlow(ctx, store, func(e *flowEngine) error {
		took, err := timeAfterWarmUp(func(size int) error { return e.run(ctx, s.name, size) }, size)
		ms = millis(took)
		return err
	})
	return ms, err
}
