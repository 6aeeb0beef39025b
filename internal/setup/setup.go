// Package setup is the guided first run: a few questions, each checked against
// Telegram or GitHub as it is answered, that end in a settings file.
//
// Each answer is saved at once in a draft beside that file, so a setup that is
// interrupted goes on where it stopped. The settings are touched only at the end.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// Config is what a setup works with.
type Config struct {
	Path      string // of the settings file
	Environ   []string
	Transport http.RoundTripper
}

// ErrInterrupted is returned when the input or the context ends before the last answer.
var ErrInterrupted = errors.New(`setup was interrupted; your answers are kept, and "pager setup" goes on from here`)

// ErrDeclined is returned when the person wants their settings left as they are.
var ErrDeclined = errors.New("the settings were left as they are")

// A wizard is one setup under way.
type wizard struct {
	Config
	*Console
	draft

	present  *config.Config // what the file and the environment said at the start
	telegram *telegram.Client
	bot      telegram.Bot
	github   *github.Client
	login    string      // of the token's user
	watched  []item.Repo // unknown for a new App
}

// Run asks the questions, writes the settings and sends the first card.
func Run(ctx context.Context, console *Console, cfg Config) error {
	w := &wizard{Config: cfg, Console: console}
	for _, step := range []func(context.Context) error{
		w.begin, w.askBot, w.findChat, w.askGitHub, w.askTeam, w.write, w.greet,
	} {
		if err := step(ctx); err != nil && ctx.Err() != nil {
			return ErrInterrupted
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (w *wizard) begin(ctx context.Context) (err error) {
	if w.present, err = config.LoadPartial(w.Path, w.Environ); err != nil {
		return err
	}
	if w.present.File != "" {
		yes, err := w.confirm(ctx, w.Path+" exists. Change it, keeping its other settings and a copy?", false)
		if err != nil || !yes {
			return cmp.Or(err, ErrDeclined)
		}
	}
	resumed, err := w.load()
	if resumed {
		w.say("Going on from your earlier answers. To start afresh, delete %s.", w.draftPath())
	} else {
		w.say("pager needs a Telegram bot, a chat and a GitHub token. You can stop with Ctrl-C and go on later.")
	}
	return err
}

func (w *wizard) write(context.Context) error {
	if err := w.changes().Apply(w.Path); err != nil {
		return fmt.Errorf("write the settings: %w", err)
	}
	w.say("")
	w.done("The settings are in %s.", w.Path)
	cfg, err := config.Load(w.Path, w.Environ)
	if err != nil {
		return err
	}
	if cfg.Telegram.Token.Reveal() != w.BotToken || cfg.Telegram.Chat != w.Chat || w.login != "" && cfg.GitHub.Token.Reveal() != w.GitHubToken {
		w.note("A PAGER_ variable overrides a token or the chat that you gave. Unset it.")
	}
	return os.Remove(w.draftPath())
}

// changes leaves out a secret that is already set, which may be kept in a file
// of its own or in the environment on purpose.
func (w *wizard) changes() config.Changes {
	present := w.present
	c := config.Changes{"telegram.chat": w.Chat, "telegram.api_url": nil, "github.api_url": nil}
	for key, v := range map[string]struct{ answer, implied string }{
		"public_url":            {w.PublicURL, ""},
		"telegram.api_url":      {w.TelegramAPI, config.DefaultTelegramAPI},
		"github.api_url":        {w.GitHubAPI, config.DefaultGitHubAPI},
		"telegram.token":        {w.BotToken, present.Telegram.Token.Reveal()},
		"github.token":          {w.GitHubToken, present.GitHub.Token.Reveal()},
		"github.webhook_secret": {w.WebhookSecret, present.GitHub.WebhookSecret.Reveal()},
	} {
		if v.answer != "" && v.answer != v.implied {
			c[key] = v.answer
		}
	}
	if w.App.ID != 0 {
		c["github.app_id"], c["github.app_key"], c["github.token"] = w.App.ID, w.App.Key, nil
	} else if w.GitHubToken != "" && present.GitHub.AppID != 0 {
		c["github.app_id"], c["github.app_key"] = nil, nil
	}
	if len(w.Repos) > 0 {
		c["github.repos"] = w.Repos
	}
	if people := w.people(); len(people) > 0 {
		c["people"] = people
	}
	return c
}

const welcome = `👋 <b>pager is set up</b>

Once it runs, a card comes here when:
• someone from outside opens or comments on an issue, a pull request or a discussion
• you are mentioned, assigned or asked for a review
• a workflow fails on the default branch, or a deployment waits for a review
• there is a security alert or a vulnerability report

<b>Your own issues and comments will not page you.</b> To see a real card, ask someone else to open an issue.`

func (w *wizard) greet(ctx context.Context) error {
	err := w.inChat(func(chat telegram.Chat) error {
		_, err := chat.Send(ctx, telegram.Message{Text: welcome})
		return err
	})
	if err != nil {
		w.complain(fmt.Errorf(`the first card was not sent (%w); "pager doctor --send" tries again`, err))
	} else {
		w.done("A first card is in the chat. It says what will page you; your own issues will not.")
	}
	return nil
}
