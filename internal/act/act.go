// Package act handles what people do in the chat: button presses, replies and commands.
// It promises no stable API.
//
// [Actor.Handle] stores the effect of each update before Telegram is told that it has
// arrived. Whatever has to call GitHub or Telegram after that is a flow run, which
// starts in the same transaction and so survives a crash.
//
// # One press, from start to end
//
// Somebody presses Close on a pull request's card, and then Confirm:
//
//  1. press.go checks the person and the card. [item.Item.Press] returns the changed
//     item and an effect, and the item is saved.
//  2. effect.go carries out the effect. For Confirm, that is to start a run (run.go)
//     of the button's row in the table of actions (action.go).
//  3. The run calls the action's own code, here in close.go. That calls GitHub through
//     step.go, which retries and keeps a write from being repeated.
//  4. outcome.go decides whether the action was done, was not done or is unknown, and
//     saves that on the item. While it is unknown, the run keeps asking GitHub.
//
// This package never edits the card. Each time the item is saved, package show renders it.
//
// Typed messages start in message.go, and reply.go sends pager's answers to them.
//
// # Stored data
//
// Runs outlive the program, so those that an earlier version started must still finish.
// The names of flows, the names and order of their steps, and the JSON of inputs and
// step results are therefore stored data. Changing any of them needs a migration or
// [flow.Patched].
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
	"github.com/pager/pager/internal/oncall"
	"github.com/pager/pager/internal/outcome"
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
	Outcomes   *outcome.Reporter
	Control    Control
	Follower   Follower
	OnCall     *oncall.Service
	Policy     func() item.Policy
	// Credential returns the GitHub client that a person acts with, and whether it has
	// their own token rather than the shared one.
	Credential func(telegramID int64) (client *github.Client, own bool)
	// SharedMerge lets people merge with the shared token.
	SharedMerge bool
	// Status returns the answer to /status: pager's health in one line, and in full.
	Status func() (summary, details string)
	Log    *slog.Logger
}

// Control passes what people do on to the control repository. Each method is called
// in the transaction that accepts the press or the message.
type Control interface {
	// StartJob starts the item's action, which is Draft or Fix.
	StartJob(*store.Tx, item.Item) error
	// StopJob stops the item's job, if it has not been dispatched yet.
	StopJob(*store.Tx, item.ID) error
	// Answered passes on the answer to a question.
	Answered(*store.Tx, item.Question) error
	// StartText passes on a message to the bot that is neither a command nor a comment.
	// About is the item in whose topic it was written, or the zero item.
	StartText(tx *store.Tx, text *telegram.Incoming, about item.Item) error
}

// An Actor handles Telegram's updates.
type Actor struct {
	Config
	actionFlows map[item.Button]*flow.Flow[item.Item, string]
	replyFlow   *flow.Flow[reply, struct{}]
	promptFlow  *flow.Flow[item.ID, struct{}]
	retryFlow   *flow.Flow[[]string, struct{}]
	background  errgroup.Group
	botMention  atomic.Pointer[regexp.Regexp] // nil until the bot's username is known
}

// maxBackgroundCalls bounds the calls that [Actor.inBackground] has under way.
const maxBackgroundCalls = 256

// New returns an Actor, and defines its flows in the engine.
func New(cfg Config) (*Actor, error) {
	a := &Actor{Config: cfg}
	a.background.SetLimit(maxBackgroundCalls)
	if err := errors.Join(a.defineActionFlows(), a.definePromptFlow(), a.defineReplyFlow(), a.defineTroubleFlows()); err != nil {
		return nil, err
	}
	return a, nil
}

// Handle is a [telegram.Handler]. If it returns nil, the update's effect is stored.
// Handling the same update again changes nothing.
func (a *Actor) Handle(ctx context.Context, update telegram.Update) error {
	switch {
	case update.Press != nil:
		return a.handlePress(ctx, *update.Press)
	case update.Block != nil:
		return a.handleBlock(*update.Block)
	default:
		return a.handleMessage(ctx, update.Message)
	}
}

// handleBlock notes that one of the team has blocked the bot, or unblocked it.
func (a *Actor) handleBlock(block telegram.Block) error {
	if _, onTeam := a.Policy().Team.FindByTelegramID(block.User); !onTeam {
		return nil
	}
	return a.Records.Update(func(tx *store.Tx) error { return a.Records.SetReachable(tx, block.User, !block.Blocked) })
}

// Wait waits for the calls that Handle started in the background. They end soon after
// the context that Handle was given.
func (a *Actor) Wait() {
	_ = a.background.Wait() // each call logs its own error
}

// inBackground makes a call to Telegram without holding up the next update. It is for
// calls that may be lost: one that fails is only logged, and if too many are under way
// it is dropped.
func (a *Actor) inBackground(failureLog string, call func() error) {
	a.background.TryGo(func() error {
		err := call()
		if err != nil && !errors.Is(err, context.Canceled) {
			a.Log.Warn(failureLog, "error", err)
		}
		return nil
	})
}
