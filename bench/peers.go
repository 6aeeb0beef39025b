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

type contender struct {
	part, title string
	open        func(ctx context.Context, dir string) (system, error)
}

// comparePeers prints throughput and the time of a lone run for every system.
func comparePeers(ctx context.Context, o options) (targets []target, err error) {
	contenders := slices.DeleteFunc([]contender{
		{"flow", "flow, bbolt", func(_ context.Context, dir string) (system, error) { return openFlow(dir, "peers.db") }},
		{"postgres", "flow, PostgreSQL", openFlowOnPostgres},
		{"dbos", "DBOS, SQLite", openDBOS},
		{"river", "River, PostgreSQL", openRiver},
		{"bbolt", "floor: bare bbolt", openFloor},
	}, func(c contender) bool { return !o.has(c.part) })
	var systems []system
	var lone []func() error
	for _, c := range contenders {
		s, openErr := c.open(ctx, o.dir)
		if openErr != nil {
			return nil, fmt.Errorf("%s: %w", c.title, openErr)
		}
		defer func() { err = errors.Join(err, s.close()) }()
		systems, lone = append(systems, s), append(lone, func() error { return loneRun(ctx, s) })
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
			peerRates, peerTimes = append(peerRates, rates[i]), append(peerTimes, times[i])
		}
	}
	if len(peerRates) == 0 {
		return nil, nil
	}
	for i, c := range contenders {
		switch ratio := rates[i] / slices.Max(peerRates); c.part {
		case "flow":
			targets = append(targets,
				target{"throughput, to the fastest peer's", ratio, 10, true},
				target{"time of a lone run, to the fastest peer's", millis(times[i]) / millis(slices.Min(peerTimes)), 1, false})
		case "postgres":
			targets = append(targets, target{"throughput on PostgreSQL, to the fastest peer's", ratio, 5, true})
		}
	}
	return targets, nil
}

func errorsOnly() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
}
