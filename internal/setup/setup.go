// Package setup is the guided first run: a few questions, each checked against
// Telegram or GitHub as it is answered, that end in a settings file.
//
// [Run] lists the steps in order. Each answer is saved at once in a draft beside
// the settings file, so an interrupted setup goes on where it stopped. The settings
// file itself is written only at the end.
//
// The package promises no stable API.
package setup

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// Config says where the settings are, and how to reach Telegram and GitHub.
type Config struct {
	Path      string // of the settings file
	Environ   []string
	Transport http.RoundTripper
}

// ErrInterrupted is returned when the input or the context ends before the last answer.
var ErrInterrupted = errors.New(`setup was interrupted; your answers are kept, and "pager setup" goes on from here`)

// ErrDeclined is returned when the person wants their settings left as they are.
var ErrDeclined = errors.New("the settings were left as they are")

// A wizard holds the state of one call of [Run].
type wizard struct {
	cfg      Config
	console  *Console
	draft    draft
	existing *config.Config // what the file and the environment said at the start

	telegram *telegram.Client
	bot      telegram.Bot
	github   *github.Client
	login    string      // of the GitHub token's user; empty for an App
	watched  []item.Repo // empty for an App

	quietHours string // empty to leave the setting as it is
}

// Run asks the questions, writes the settings and sends a welcome to the chat.
func Run(ctx context.Context, console *Console, cfg Config) error {
	w := &wizard{cfg: cfg, console: console}
	steps := []func(context.Context) error{
		w.start, w.askBot, w.findChat, w.whileListening(w.askGitHub), w.askTeam,
		w.askTimezone, w.askQuietHours, w.writeSettings, w.sendWelcome,
	}
	for _, step := range steps {
		err := step(ctx)
		if err != nil && ctx.Err() != nil {
			return ErrInterrupted
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// start loads the existing settings and the draft, if there are any.
func (w *wizard) start(ctx context.Context) error {
	existing, err := config.LoadPartial(w.cfg.Path, w.cfg.Environ)
	if err != nil {
		return err
	}
	w.existing = existing
	if existing.File != "" {
		yes, err := w.console.Confirm(ctx, w.cfg.Path+" exists. Change it, keeping its other settings and a copy?", false)
		if err != nil {
			return err
		}
		if !yes {
			return ErrDeclined
		}
	}
	resumed, err := w.loadDraft()
	if err != nil {
		return err
	}
	if resumed {
		w.console.print("Going on from your earlier answers. To start afresh, delete %s.", w.draftPath())
	} else {
		w.console.print("pager needs a Telegram bot, a chat and a GitHub token. You can stop with Ctrl-C and go on later.")
	}
	return nil
}

const welcome = `👋 <b>pager is set up</b>

Once it runs, a card comes here when:
• someone from outside opens or comments on an issue, a pull request or a discussion
• you are mentioned, assigned or asked for a review
• a workflow fails on the default branch, or a deployment waits for a review
• there is a security alert or a vulnerability report

<b>Your own issues and comments will not page you.</b> A practice card comes first, so that you can try the buttons.`

// sendWelcome only prints a failure, since the settings are already written.
func (w *wizard) sendWelcome(ctx context.Context) error {
	err := w.inChat(func(chat telegram.Chat) error {
		_, err := chat.Send(ctx, telegram.Message{Text: welcome})
		return err
	})
	if err != nil {
		w.console.printError(fmt.Errorf(`the welcome was not sent (%w); "pager doctor --send" tries again`, err))
	} else {
		w.console.printOK("A message in the chat says what will page you; your own issues will not.")
	}
	return nil
}
