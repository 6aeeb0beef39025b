package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"
)

// A contender is a system to compare, and the value of -only that selects it.
type contender struct {
	part, title string
	open        func(ctx context.Context, dir string) (system, error)
}

// comparePeers prints throughput and the time of a lone run for every system.
func comparePeers(ctx context.Context, o options) (targets []target, err error) {
	contenders := slices.DeleteFunc([]contender{
		{
			part: "flow", title: "flow, bbolt",
			open: func(_ context.Context, dir string) (system, error) { return openFlow(dir, "peers.db") },
		},
		{part: "postgres", title: "flow, PostgreSQL", open: openFlowOnPostgres},
		{part: "dbos", title: "DBOS, SQLite", open: openDBOS},
		{part: "river", title: "River, PostgreSQL", open: openRiver},
		{part: "bbolt", title: "floor: bare bbolt", open: openFloor},
	}, func(c contender) bool { return !o.has(c.part) })
	var systems []system
	var lone []func() error
	for _, c := range contenders {
		s, openErr := c.open(ctx, o.dir)
		if openErr != nil {
			return nil, fmt.Errorf("%s: %w", c.title, openErr)
		}
		defer func() { err = errors.Join(err, s.close()) }()
		systems = append(systems, s)
		lone = append(lone, func() error { return runOnce(ctx, s) })
	}
	// Lone runs come first, while all the stores are equally new.
	times, err := medianTimes(o.length, lone...)
	if err != nil {
		return nil, err
	}
	rates, err := medianRates(ctx, o, systems...)
	if err != nil {
		return nil, err
	}

	fmt.Printf("\n%-28s %14s %12s\n", "three saved steps", "runs a second", "lone run")
	var peerRates []float64
	var peerTimes []time.Duration
	for i, c := range contenders {
		fmt.Printf("%-28s %14.0f %9.2f ms\n", c.title, rates[i], millis(times[i]))
		if c.part == "dbos" || c.part == "river" {
			peerRates = append(peerRates, rates[i])
			peerTimes = append(peerTimes, times[i])
		}
	}
	if len(peerRates) == 0 {
		return nil, nil
	}
	for i, c := range contenders {
		ratio := rates[i] / slices.Max(peerRates)
		switch c.part {
		case "flow":
			targets = append(targets,
				atLeast("throughput, to the fastest peer's", ratio, 10),
				atMost("time of a lone run, to the fastest peer's", millis(times[i])/millis(slices.Min(peerTimes)), 1))
		case "postgres":
			targets = append(targets, atLeast("throughput on PostgreSQL, to the fastest peer's", ratio, 5))
		}
	}
	return targets, nil
}

func errorLogger() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
}
