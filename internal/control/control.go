// Package control talks with the control repository and with scripts. The control
// repository is a private one whose workflows do what needs a checkout or an agent.
// The package promises no stable API.
//
// Two things go out, each as a repository dispatch (dispatch.go):
//
//   - A job, when somebody presses Draft or Fix on a card (job.go).
//   - A free text, which is a message to the bot that is neither a command nor a
//     comment (text.go).
//
// Requests come in as signed POSTs to /control. Start at [Control.ServeHTTP], and see
// request.go for the table of their types. What a request says is untrusted: at most it
// puts a button on a card, for a person to press. [Send] is the client's side.
//
// # Stored data
//
// The package keeps one table:
//
//	texts  message id -> a free text that was dispatched, as a trackedText
//
// Runs outlive the program, so those that an earlier version started must still finish.
// The names of flows, the names and order of their steps, and the JSON of inputs and
// step results are therefore stored data too. Changing any of them needs a migration or
// [flow.Patched].
package control

import (
	"errors"
	"log/slog"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/internal/outcome"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// Config is what a [Control] works with.
type Config struct {
	Records    *records.Records
	Intake     *intake.Intake
	Engine     *flow.Engine
	GitHub     *github.Client
	Reconciler *show.Reconciler
	Outcomes   *outcome.Reporter
	Policy     func() item.Policy
	Health     func() health.Report
	Log        *slog.Logger
	// PreparePrompt completes a proposal's prompt, in the transaction that saves it.
	PreparePrompt func(*store.Tx, item.Item) error

	Repo     string // the control repository as owner/name; if empty, only scripts are served
	Secret   string // signs the requests; if empty, every request is refused
	Language string // the one that jobs are asked to write in
}

// A Control sends jobs and free texts, and is the HTTP handler of /control. It is safe
// for concurrent use.
type Control struct {
	Config
	jobFlow        *flow.Flow[item.Item, string]
	textFlow       *flow.Flow[outgoingText, string]
	reactionFlow   *flow.Flow[int64, struct{}]
	noteFlow       *flow.Flow[note, struct{}]
	proposalFlow   *flow.Flow[proposal, string]
	saveAnswerFlow *flow.Flow[Answer, struct{}]
}

// New returns a Control, and defines its flows in the engine.
func New(cfg Config) (*Control, error) {
	c := &Control{Config: cfg}
	err := errors.Join(
		c.defineJobFlow(),
		c.defineTextFlow(),
		c.defineReactionFlow(),
		c.defineNoteFlow(),
		c.defineProposalFlow(),
		c.defineSaveAnswerFlow(),
	)
	if err != nil {
		return nil, err
	}
	return c, nil
}
