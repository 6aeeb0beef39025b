// Package control speaks with the control repository, a private repository whose
// workflows do what needs a checkout or an agent, and with scripts.
//
// Jobs go out as repository dispatches, and answers come in through a signed
// door. An answer is untrusted text: at most it puts a button on a card.
//
// It keeps one table:
//
//	texts  message id -> a free text that was dispatched
package control

import (
	"errors"
	"log/slog"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// Config is what a [Control] works with.
type Config struct {
	Records    *records.Records
	Intake     *intake.Intake
	Engine     *flow.Engine
	GitHub     *github.Client
	Reconciler *show.Reconciler
	Policy     func() item.Policy
	Health     func() health.Report
	Log        *slog.Logger

	Repo     string // owner/name; without it only scripts are served
	Secret   string // without it the door is shut
	Language string
}

// A Control is safe for concurrent use. It is the handler of the door.
type Control struct {
	Config
	jobs      *flow.Flow[item.Item, string]
	sendTexts *flow.Flow[outgoing, string]
	reactions *flow.Flow[int64, struct{}]
	notes     *flow.Flow[note, struct{}]
	proposals *flow.Flow[proposal, string]
	answers   *flow.Flow[Answer, struct{}]
}

// New returns a Control, and defines its flows in the engine.
func New(cfg Config) (*Control, error) {
	c := &Control{Config: cfg}
	var errs [6]error
	oneByOne := flow.Together{PerKey: 1}
	c.jobs, errs[0] = flow.Define(c.Engine, flow.Spec[item.Item]{Name: "job", Key: itemKey, Policy: flow.Doubling, Tries: 9, OnStop: c.jobStopped}, c.job)
	c.sendTexts, errs[1] = flow.Define(c.Engine, flow.Spec[outgoing]{Name: "text", Policy: flow.Doubling, Tries: 9}, c.sendText)
	c.reactions, errs[2] = flow.Define(c.Engine, flow.Spec[int64]{Name: "react", Key: messageKey, Together: oneByOne, Tries: 8}, c.react)
	c.notes, errs[3] = flow.Define(c.Engine, flow.Spec[note]{Name: "note", Policy: flow.Doubling, Tries: 21}, c.sendNote)
	c.proposals, errs[4] = flow.Define(c.Engine, flow.Spec[proposal]{Name: "proposal"}, c.propose)
	c.answers, errs[5] = flow.Define(c.Engine, flow.Spec[Answer]{Name: "save-answer", Together: flow.Together{Max: 1}, Tries: 8}, c.saveAnswer)
	return c, errors.Join(errs[:]...)
}

func itemKey(it item.Item) string { return string(it.ID) }
