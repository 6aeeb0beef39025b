package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
)

type demoCmd struct {
	Serve  bool   `help:"Stay up, with a chat page whose buttons work and the dashboard."`
	Listen string `help:"Serve on this loopback address (default: 127.0.0.1:8081)." placeholder:"HOST:PORT"`
}

func (demoCmd) Help() string { return example("pager demo\n\tpager demo --serve") }

func (c demoCmd) Run(in invocation) error {
	if !c.Serve && c.Listen == "" {
		// The clock is wound on: Later means two seconds, and nothing is rate-limited.
		// Polling is off, or it would find the missed webhook's issue first.
		return onStage(in.ctx, func(s *stage) error { return tellStory(in.ctx, s, in.stdout) },
			"PAGER_LATER=2s", "PAGER_SCHEDULE_CRON=@every 2s", "PAGER_TELEGRAM_RATE=6000", "PAGER_GITHUB_POLL=off")
	}
	address := cmp.Or(c.Listen, demoAddress)
	if !isLoopback(address) {
		return usageError{fmt.Errorf("--listen %q is not a loopback address such as %s; the demo asks for no token", address, demoAddress)}
	}
	return onStage(in.ctx, func(s *stage) error { return serveDemo(in.ctx, s, address, in.stdout) }, servedDemo()...)
}

// servedDemo returns the settings for --serve. The rate is one that a storm
// reaches and a person does not.
func servedDemo() []string {
	return []string{"PAGER_LATER=10s,1h,tomorrow", "PAGER_SCHEDULE_CRON=@every 5s", "PAGER_TELEGRAM_RATE=200"}
}

// onStage calls act while pager runs on a stage, and then deletes its data.
func onStage(ctx context.Context, act func(*stage) error, settings ...string) error {
	dir, err := os.MkdirTemp("", "pager-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := newStage(dir, slog.New(slog.DiscardHandler), settings...)
	s.telegram.SetLimits(false)
	if err := s.start(ctx); err != nil {
		return err
	}
	return errors.Join(act(s), s.stop())
}
