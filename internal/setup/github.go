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

// A way is how GitHub's news reaches pager.
type way string

const (
	byWebhooks way = "webhooks"
	byApp      way = "app"
	byPolling  way = "poll"
)

func (w *wizard) askGitHub(ctx context.Context) error {
	if id := w.present.GitHub.AppID; id != 0 && w.Way == "" {
		if keep, err := w.confirm(ctx, fmt.Sprintf("Keep the GitHub App %d?", id), true); keep || err != nil {
			return err
		}
	}
	if err := w.askWay(ctx); err != nil {
		return err
	}
	if w.Way == byApp {
		return w.makeApp(ctx)
	}
	if err := w.askGitHubToken(ctx); err != nil {
		return err
	}
	if err := w.askRepos(ctx); err != nil || w.Way != byWebhooks {
		return err
	}
	return w.makeHooks(ctx)
}

func (w *wizard) askWay(ctx context.Context) error {
	if w.PublicURL == "" || w.Way != "" {
		return nil
	}
	w.say(`
How should GitHub's news reach pager at %s?
  webhooks  a token, and a webhook that setup adds to each repository
  app       a GitHub App, which setup makes with you in a browser
  poll      a token alone: pager asks GitHub every minute`, w.PublicURL)
	err := w.ask(ctx, question{prompt: "Your choice [webhooks]", fallback: string(byWebhooks), check: func(answer string) error {
		for _, choice := range []way{byWebhooks, byApp, byPolling} {
			if strings.HasPrefix(string(choice), strings.ToLower(answer)) {
				w.Way = choice
				return nil
			}
		}
		return errors.New("answer webhooks, app or poll")
	}})
	if err != nil {
		return err
	}
	return w.save()
}

// site returns the address of GitHub's pages, given that of its API.
func (w *wizard) site() string {
	if site, enterprise := strings.CutSuffix(w.GitHubAPI, "/api/v3"); enterprise {
		return site
	}
	return strings.Replace(w.GitHubAPI, "://api.", "://", 1)
}

func (w *wizard) hookURL() string { return (&config.Config{PublicURL: w.PublicURL}).GitHubHookURL() }

func (w *wizard) askGitHubToken(ctx context.Context) error {
	help := "Make a GitHub token with the repo scope, or a fine-grained one (see docs/github.md):\n" +
		w.site() + "/settings/tokens/new?scopes=repo&description=pager"
	return w.askToken(ctx, help, "GitHub token", &w.GitHubToken, w.present.GitHub.Token, func(answer string) (string, error) {
		token, err := config.ParseToken(answer)
		if err != nil {
			return "", fmt.Errorf("that %w", err)
		}
		if token == w.BotToken {
			return "", errors.New("that is the bot's token again; paste the one from GitHub")
		}
		return token, w.checkGitHubToken(ctx, token)
	})
}

func (w *wizard) checkGitHubToken(ctx context.Context, token string) (err error) {
	if w.github, err = github.New(w.GitHubAPI, token, w.Transport); err != nil {
		return err
	}
	if w.login, err = w.github.Login(ctx); github.HasStatus(err, http.StatusUnauthorized) {
		return errors.New("that token is not known to GitHub, or has expired; copy all of it, or make a new one")
	} else if err != nil {
		return fmt.Errorf("cannot check it at %s: %w", w.GitHubAPI, err)
	}
	w.done("The token is %s's.", w.login)
	if expires := w.github.Status().Expires; !expires.IsZero() {
		w.note("It expires on %s.", expires.Format(time.DateOnly))
	}
	return nil
}

func (w *wizard) askRepos(ctx context.Context) error {
	q := question{prompt: "Repositories [all that " + w.login + " owns]", check: func(answer string) error { return w.checkRepos(ctx, answer) }}
	if present := w.present.GitHub.Repos; len(present) > 0 {
		q.fallback = strings.Join(present, " ")
		q.prompt = "Repositories [" + q.fallback + "]"
	}
	if w.ReposChosen {
		err := q.check(strings.Join(w.Repos, " "))
		if err == nil || ctx.Err() != nil {
			return err
		}
		w.complain(err)
	}
	w.say("\nWhich repositories should pager watch? Give owner/name, owner/* or URLs, with spaces between.")
	if err := w.ask(ctx, q); err != nil {
		return err
	}
	return w.save()
}

func (w *wizard) checkRepos(ctx context.Context, answer string) error {
	entries := strings.Fields(strings.ReplaceAll(answer, ",", " "))
	for i, typed := range entries {
		var err error
		if entries[i], err = config.ParseRepoOrOwner(typed); err != nil { // not quoted: it may be a token, pasted twice
			return errors.New("that is not a repository; write owner/name or owner/*, or paste its URL")
		}
	}
	watched, err := w.find(ctx, entries)
	if err != nil {
		return err
	}
	w.ReposChosen, w.Repos, w.watched = true, entries, watched
	if len(watched) == 1 {
		w.done("pager will watch %s.", watched[0].Name)
	} else {
		w.done("pager will watch %s and %d more.", watched[0].Name, len(watched)-1)
	}
	return nil
}

// find returns the repositories that the entries stand for: at least one for each.
func (w *wizard) find(ctx context.Context, entries []string) (all []item.Repo, err error) {
	if len(entries) == 0 {
		entries = []string{""}
	}
	for _, entry := range entries {
		found, err := w.github.Find(ctx, entry)
		switch {
		case err != nil && !github.HasStatus(err, http.StatusNotFound):
			return nil, fmt.Errorf("cannot check that: %w", err)
		case len(found) == 0 && entry == "":
			return nil, fmt.Errorf("%s owns no repository that the token can see, forks and archives aside; name some", w.login)
		case len(found) == 0:
			return nil, fmt.Errorf("the token cannot see %s; check the name, and which repositories the token may use", entry)
		}
		all = append(all, found...)
	}
	slices.SortFunc(all, func(a, b item.Repo) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b item.Repo) bool { return a.ID == b.ID }), nil
}

// makeHooks saves the secret before any hook has it. A repository that gets no
// hook is still polled.
func (w *wizard) makeHooks(ctx context.Context) error {
	w.WebhookSecret = cmp.Or(w.WebhookSecret, w.present.GitHub.WebhookSecret.Reveal(), rand.Text())
	if err := w.save(); err != nil {
		return err
	}
	for _, repo := range w.watched {
		if err := w.makeHook(ctx, repo); err == nil {
			w.done("%s has its webhook.", repo.Name)
		} else if ctx.Err() == nil {
			w.note("%s will be polled. Adding a webhook takes an admin's token that may write webhooks (%v).", repo.Name, err)
		}
	}
	return ctx.Err()
}

func (w *wizard) makeHook(ctx context.Context, repo item.Repo) error {
	hooks, err := w.github.Hooks(ctx, repo)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(hooks, func(h github.HookSettings) bool { return h.DeliversTo(w.hookURL()) }); i >= 0 {
		_, err = w.github.UpdateHook(ctx, repo, hooks[i].ID, w.hookURL(), w.WebhookSecret)
	} else {
		_, err = w.github.CreateHook(ctx, repo, w.hookURL(), w.WebhookSecret)
	}
	return err
}
