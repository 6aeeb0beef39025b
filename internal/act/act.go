// Package act takes what people do in the chat: presses, replies and commands.
//
// Each is stored before Telegram is told that it has arrived. Whatever it needs
// from GitHub or Telegram after that is a flow run, started in the same write.
package act

import (
	"context"
	"errors"
	"log/slog"
	"regexp"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// Config is what an [Actor] works with.
type Config struct {
	Records    *records.Records
	Intake     *intake.Intake
	Engine     *flow.Engine
	Telegram   *telegram.Client
	Reconciler *show.Reconciler
	Policy     func() item.Policy
	// Credential returns the client that a person acts with, and whether it is
	// their own rather than the shared one.
	Credential  func(telegramID int64) (client *github.Client, own bool)
	SharedMerge bool
	Control     Control
	// Status says whether pager is well, and the same with all the details.
	Status func() (verdict, details string)
	Log    *slog.Logger
}

// Control is the control repository's side of what people do. Each method is part
// of the write that accepts the press or the message.
type Control interface {
	StartJob(*store.Tx, item.Item) error
	StopJob(*store.Tx, item.ID) error
	Answered(*store.Tx, item.Question) error
	// StartText takes a free text, with the item in whose topic it was written, if any.
	StartText(tx *store.Tx, text *telegram.Incoming, about item.Item) error
}

// An Actor handles Telegram's updates.
type Actor struct {
	Config
	actions map[item.Button]*flow.Flow[item.Item, string]
	replies *flow.Flow[reply, struct{}]
	notices *flow.Flow[notice, struct{}]
	retries *flow.Flow[[]string, struct{}]
	errands errgroup.Group
	mention atomic.Pointer[regexp.Regexp] // of the bot, once its name is known
}

// maxErrands bounds the calls that nothing waits for, such as answers to presses.
const maxErrands = 256

// New returns an actor, and defines its flows in the engine.
func New(cfg Config) (*Actor, error) {
	a := &Actor{Config: cfg}
	a.errands.SetLimit(maxErrands)
	return a, errors.Join(a.defineActions(), a.defineReplies(), a.defineNotices(), a.defineTrouble())
}

// Handle is a [telegram.Handler].
func (a *Actor) Handle(ctx context.Context, u telegram.Update) error {
	if u.Press != nil {
		return a.press(ctx, *u.Press)
	}
	return a.message(ctx, u.Message)
}

// Wait returns once the calls that Handle left under way have ended, which they
// do soon after its context does.
func (a *Actor) Wait() { _ = a.errands.Wait() }

// errand makes a call that is not worth repeating, without holding up the next update.
func (a *Actor) errand(what string, call func() error) {
	a.errands.TryGo(func() error {
		if err := call(); err != nil && !errors.Is(err, context.Canceled) {
			a.Log.Warn("Could not "+what, "error", err)
		}
		return nil
	})
}

func user(u telegram.User) item.User {
	return item.User{ID: u.ID, Name: telegram.Cut(u.Name, 60)}
}
