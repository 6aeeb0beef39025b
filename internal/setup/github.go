package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/item"
)

// An eventSource is how pager learns what happens on GitHub.
type eventSource string

const (
	byWebhooks eventSource = "webhooks"
	byApp      eventSource = "app"
	byPolling  eventSource = "poll"
)

func (w *wizard) askGitHub(ctx context.Context) error {
	if id := w.existing.GitHub.AppID; id != 0 && w.draft.Source == "" {
		keep, err := w.console.Confirm(ctx, fmt.Sprintf("Keep the GitHub App %d?", id), true)
		if err != nil {
			return err
		}
		if keep {
			return nil
		}
	}
	if err := w.askEventSource(ctx); err != nil {
		return err
	}
	if w.draft.Source == byApp {
		return w.createApp(ctx)
	}
	if err := w.askGitHubToken(ctx); err != nil {
		return err
	}
	if err := w.askRepos(ctx); err != nil {
		return err
	}
	if w.draft.Source == byWebhooks {
		return w.setUpHooks(ctx)
	}
	return nil
}

// askEventSource asks only if pager has a public URL. Without one, it polls.
func (w *wizard) askEventSource(ctx context.Context) error {
	if w.draft.PublicURL == "" || w.draft.Source != "" {
		return nil
	}
	w.console.print(`
How should GitHub's news reach pager at %s?
  webhooks  a token, and a webhook that setup adds to each repository
  app       a GitHub App, which setup makes with you in a browser
  poll      a token alone: pager asks GitHub every minute`, w.draft.PublicURL)
	q := question{prompt: "Your choice [webhooks]", defaultAnswer: string(byWebhooks)}
	q.accept = func(answer string) error {
		for _, choice := range []eventSource{byWebhooks, byApp, byPolling} {
			if strings.HasPrefix(string(choice), strings.ToLower(answer)) {
				w.draft.Source = choice
				return nil
			}
		}
		return errors.New("answer webhooks, app or poll")
	}
	if err := w.console.ask(ctx, q); err != nil {
		return err
	}
	return w.saveDraft()
}

// githubSite returns the address of GitHub's pages, given that of its API.
func (w *wizard) githubSite() string {
	if site, enterprise := strings.CutSuffix(w.draft.GitHubAPI, "/api/v3"); enterprise {
		return site
	}
	return strings.Replace(w.draft.GitHubAPI, "://api.", "://", 1)
}

func (w *wizard) hookURL() string {
	return (&config.Config{PublicURL: w.draft.PublicURL}).GitHubHookURL()
}

func (w *wizard) askGitHubToken(ctx context.Context) error {
	help, err := w.tokenHelp()
	if err != nil {
		return err
	}
	return w.askToken(ctx, tokenQuestion{
		help:     help,
		prompt:   "GitHub token",
		drafted:  &w.draft.GitHubToken,
		existing: w.existing.GitHub.Token,
		check: func(answer string) (string, error) {
			token, err := config.ParseToken(answer)
			if err != nil {
				return "", fmt.Errorf("that %w", err)
			}
			if token == w.draft.BotToken {
				return "", errors.New("that is the bot's token again; paste the one from GitHub")
			}
			return token, w.checkGitHubToken(ctx, token)
		},
	})
}

// checkGitHubToken sets w.github and w.login.
func (w *wizard) checkGitHubToken(ctx context.Context, token string) (err error) {
	w.github, err = github.New(w.draft.GitHubAPI, token, w.cfg.Transport)
	if err != nil {
		return err
	}
	w.login, err = w.github.Login(ctx)
	if github.HasStatus(err, http.StatusUnauthorized) {
		return errors.New("that token is not known to GitHub, or has expired; copy all of it, or make a new one")
	}
	if err != nil {
		return fmt.Errorf("cannot check it at %s: %w", w.draft.GitHubAPI, err)
	}
	w.console.printOK("The token is %s's.", w.login)
	if expires := w.github.Health().Expires; !expires.IsZero() {
		w.console.printWarning("It expires on %s.", expires.Format(time.DateOnly))
	}
	return nil
}

// setUpHooks gives each repository a webhook, or warns that it will be polled.
// It saves the secret first, so that an interrupted setup cannot leave behind
// a hook whose secret is lost.
func (w *wizard) setUpHooks(ctx context.Context) error {
	w.draft.WebhookSecret = cmp.Or(w.draft.WebhookSecret, w.existing.GitHub.WebhookSecret.Reveal(), rand.Text())
	if err := w.saveDraft(); err != nil {
		return err
	}
	for _, repo := range w.watched {
		err := w.setUpHook(ctx, repo)
		if err == nil {
			w.console.printOK("%s has its webhook.", repo.Name)
		} else if ctx.Err() == nil {
			w.console.printWarning("%s will be polled. Adding a webhook takes an admin's token that may write webhooks (%v).",
				repo.Name, err)
		}
	}
	return ctx.Err()
}

// setUpHook repairs the webhook that goes to pager, or else creates one.
func (w *wizard) setUpHook(ctx context.Context, repo item.Repo) error {
	hooks, err := w.github.Hooks(ctx, repo)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(hooks, func(h github.HookSettings) bool { return h.DeliversTo(w.hookURL()) }); i >= 0 {
		_, err = w.github.UpdateHook(ctx, repo, hooks[i].ID, w.hookURL(), w.draft.WebhookSecret)
	} else {
		_, err = w.github.CreateHook(ctx, repo, w.hookURL(), w.draft.WebhookSecret)
	}
	return err
}
