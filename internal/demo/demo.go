// Package demo runs the real pager between stand-ins for GitHub and Telegram. It
// promises no stable API.
//
// [Tell] is "pager demo", and [Serve] is "pager demo --serve". Both run on a [Stage],
// which the tests of the whole program use too.
package demo

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// DefaultAddress is where the demo listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:8081"

// colleague is the login of another maintainer of the demo's repository.
const colleague = "colleague"

// ErrNotLoopback is returned for an address that other machines could reach.
var ErrNotLoopback = errors.New("not a loopback address")

// Tell plays a short story, and prints what happens in the chat.
func Tell(ctx context.Context, out io.Writer) error {
	// Later means two seconds, and nothing is rate-limited. Polling is off, or it would
	// find the missed webhook's issue before the redelivery does.
	settings := []string{"PAGER_LATER=2s", "PAGER_SCHEDULE_CRON=@every 2s", "PAGER_TELEGRAM_RATE=6000", "PAGER_GITHUB_POLL=off"}
	return onStage(ctx, settings, func(s *Stage) error { return tellStory(ctx, s, out) })
}

// Serve serves a chat page and the dashboard until ctx ends. They ask for no token,
// so the address must be a loopback one.
func Serve(ctx context.Context, address string, out io.Writer) error {
	if !isLoopback(address) {
		return ErrNotLoopback
	}
	return onStage(ctx, serveSettings(), func(s *Stage) error { return serveSite(ctx, s, address, out) })
}

// serveSettings has a rate limit that a storm reaches and a person does not.
func serveSettings() []string {
	return []string{"PAGER_LATER=10s,1h,tomorrow", "PAGER_SCHEDULE_CRON=@every 5s", "PAGER_TELEGRAM_RATE=200"}
}

// onStage calls play while pager runs on a new stage, and then deletes its data.
func onStage(ctx context.Context, settings []string, play func(*Stage) error) (err error) {
	dir, err := os.MkdirTemp("", "pager-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := NewStage(dir, slog.New(slog.DiscardHandler), settings...)
	s.Telegram.SetLimits(false)
	s.Telegram.Join(ChatID, s.Person)
	s.Repo.SetRole(colleague, fakehub.Member)
	s.Repo.AddLabels("bug", "documentation", "enhancement", "question")
	if err := s.Start(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Stop()) }()
	return play(s)
}
