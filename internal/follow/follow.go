// Package follow follows people into the repositories that pager does not watch. It reads
// with each person's own token, and what it finds becomes that person's own items: see
// [item.Owner]. It promises no stable API.
//
// Start at [Follower.Run]. people.go decides who is followed, session.go when to ask GitHub
// about them, and round.go reads what the answers lead to. done.go is the flow that marks a
// notification as done, and failure.go tells health who cannot be followed.
//
// It keeps one table:
//
//	follows  Telegram id -> state
package follow

import (
	"context"
	"log/slog"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// Config is what a [Follower] works with.
type Config struct {
	Records *records.Records
	Intake  *intake.Intake
	Engine  *flow.Engine
	Policy  func() item.Policy
	// OwnToken returns the client with a person's own token, or nil if they have none.
	OwnToken func(telegramID int64) *github.Client
	// AskToStart tells the main chat that something waits until a person starts the bot.
	AskToStart func(context.Context, item.Person) error
	// Period is the time between two rounds. It is zero if nobody is to be followed.
	Period time.Duration
	Log    *slog.Logger
}

// A Follower follows people. It is safe for concurrent use.
type Follower struct {
	cfg      Config
	doneFlow *flow.Flow[item.ID, struct{}]
}

// New returns a Follower, and defines its flow in the engine.
func New(cfg Config) (*Follower, error) {
	f := &Follower{cfg: cfg}
	if err := f.defineDoneFlow(); err != nil {
		return nil, err
	}
	return f, nil
}

// firstPause lets polling find the watched repositories first, since those are left to it.
const firstPause = 30 * time.Second

// Run follows people until ctx ends. It returns at once if following is off.
func (f *Follower) Run(ctx context.Context) {
	if f.cfg.Period == 0 {
		return
	}
	sessions := map[int64]*session{}
	for pause := firstPause; backoff.Sleep(ctx, pause) == nil; pause = f.cfg.Period {
		previous := sessions
		sessions = map[int64]*session{}
		for _, person := range f.cfg.Policy().Team {
			client := f.cfg.OwnToken(person.Telegram)
			if client == nil || person.GitHub == "" { // GitHub may have yet to name a sole user
				continue
			}
			s := previous[person.Telegram]
			if s == nil || s.client != client {
				s = newSession(f, client)
			}
			sessions[person.Telegram] = s
			s.follow(ctx, person)
		}
	}
}
