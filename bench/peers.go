package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// compareShapes compares the speed of all contenders on each shape.
func compareShapes(ctx context.Context, o options) (targets []target, err error) {
	for _, s := range o.chosenShapes() {
		if s.factor == 0 {
			continue
		}
		contenders := o.contenders(s.name)
		rates, err := medianShapeRates(ctx, o, s, contenders)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Printf("\n%s: %s, a second\n", s.name, s.description)
		for i, c := range contenders {
			fmt.Printf("  %-18v %8.0f\n", c, rates[i])
			rivals := resultsOfRivals(c, contenders, rates)
			if len(rivals) == 0 {
				continue
			}
			factor := s.factor
			if s.name == shapeSteps && c.store == onFile {
				factor = 20
			}
			what := fmt.Sprintf("%s, %s: speed, to the fastest peer's", s.name, c.store)
			targets = append(targets, atLeast(what, rates[i]/slices.Max(rivals), factor))
		}
	}
	return targets, nil
}

// resultsOfRivals returns the results of the peers that c is measured against, if c is flow.
func resultsOfRivals(c contender, all []contender, results []float64) (rivals []float64) {
	for i, other := range all {
		if c.system == systemFlow && isRival(other, c.store) {
			rivals = append(rivals, results[i])
		}
	}
	return rivals
}

// slowRound is how long a round may take before its contender is measured only once.
const slowRound = 3 * time.Second

func medianShapeRates(ctx context.Context, o options, s shape, contenders []contender) ([]float64, error) {
	slow := map[string]float64{} // by contender
	return medianOfRounds(o.rounds, contenders, func(c contender) (rate float64, err error) {
		if rate, ok := slow[c.String()]; ok {
			return rate, nil
		}
		err = o.withEngine(ctx, c, func(e engine) error {
			work := func(size int) error { return e.run(ctx, s.name, size) }
			if s.size == 0 {
				rate, err = throughput(work, o.length)
				return err
			}
			took, err := timeAfterWarmUp(work, s.size)
			rate = float64(s.size) / took.Seconds()
			if took > slowRound {
				slow[c.String()] = rate
			}
			return err
		})
		return rate, err
	})
}

// compareLoneRuns compares the time of one run of three steps, from its start to its durable end.
func compareLoneRuns(ctx context.Context, o options) (targets []target, err error) {
	contenders := o.contenders(shapeSteps)
	times, err := medianOfRounds(o.rounds, contenders, func(c contender) (took float64, err error) {
		err = o.withEngine(ctx, c, func(e engine) error {
			times, err := medianTimes(o.length/2, func() error { return e.run(ctx, shapeSteps, 1) })
			if err == nil {
				took = millis(times[0])
			}
			return err
		})
		return took, err
	})
	if err != nil {
		return nil, err
	}
	fmt.Println("\nA lone run of three saved steps")
	for i, c := range contenders {
		fmt.Printf("  %-18v %8.2f ms\n", c, times[i])
		if rivals := resultsOfRivals(c, contenders, times); len(rivals) > 0 {
			what := c.store + ": time of a lone run, to the fastest peer's"
			targets = append(targets, atMost(what, times[i]/slices.Min(rivals), 1))
		}
	}
	return targets, nil
}
