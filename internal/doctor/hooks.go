package doctor

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

const (
	maxHooked = 15 // repositories whose hooks are looked at
	pingWait  = 2 * time.Second
)

func (e *exam) hooks(ctx context.Context) {
	switch settings := e.Settings; {
	case !e.polls() && settings.GitHub.WebhookSecret == "":
		e.add(Problem, "no news can arrive: polling is off, and webhooks are refused", "turn github.poll on, or set github.webhook_secret")
	case settings.PublicURL == "" && settings.GitHub.WebhookSecret != "":
		e.add(Note, "webhooks cannot be checked, since pager does not know its address", "set public_url")
	case settings.PublicURL == "":
	case e.GitHub.IsApp():
		if err := e.appHook(ctx); err != nil {
			e.githubFailed("check the App's webhook", err)
		}
	default:
		e.repoHooks(ctx)
	}
}

func (e *exam) polls() bool { return e.Settings.GitHub.Poll.Every > 0 }

func (e *exam) repoHooks(ctx context.Context) {
	repos := e.repos[:min(len(e.repos), maxHooked)]
	e.ping(ctx, repos)
	var without []string
	for _, repo := range repos {
		hooks, err := e.GitHub.Hooks(ctx, repo)
		switch {
		case github.Refusal(err) != nil: // told among the permissions
		case err != nil:
			e.githubFailed("list the webhooks of "+repo.Name, err)
			return
		case !e.judgeHooks(repo, hooks):
			without = append(without, repo.Name)
		}
	}
	if len(without) > 0 && e.Settings.GitHub.WebhookSecret != "" {
		e.add(Note, "there is no webhook to pager in "+some(without), `unless the organisation has one, run "pager setup" to add them`)
	}
}

// ping makes each hook's last response a fresh one. GitHub never shows a hook's
// secret, so only a delivery to the running pager proves it.
func (e *exam) ping(ctx context.Context, repos []item.Repo) {
	if e.Running == nil {
		return
	}
	pinged := false
	for _, repo := range repos {
		hooks, _ := e.GitHub.RepoHooks(ctx, repo, e.Settings.GitHubHookURL()) // the next listing tells of a failure
		for _, hook := range hooks {
			pinged = e.GitHub.PingHook(ctx, repo, hook.ID) == nil || pinged
		}
	}
	if pinged {
		select {
		case <-time.After(pingWait):
		case <-ctx.Done():
		}
	}
}

// judgeHooks reports whether one of the hooks is pager's, or seems meant to be.
func (e *exam) judgeHooks(repo item.Repo, hooks []github.HookSettings) bool {
	address := e.Settings.GitHubHookURL()
	name := "the webhook of " + repo.Name
	if i := slices.IndexFunc(hooks, func(h github.HookSettings) bool { return h.DeliversTo(address) }); i >= 0 {
		e.judgeHook(name, hooks[i])
		return true
	}
	if e.Settings.GitHub.WebhookSecret == "" { // pager wants none, so the rest are other programs'
		return false
	}
	for _, hook := range hooks {
		if u, err := url.Parse(hook.Config.URL); err == nil && (strings.EqualFold(u.Host, host(address)) || u.Path == "/github") {
			e.add(Problem, fmt.Sprintf("%s goes to %s://%s%s, where pager is not", name, u.Scheme, u.Host, u.Path), "set its Payload URL to "+address)
			return true
		}
	}
	return false
}

// judgeEvents makes only a note of the two events that hooks of the first release
// lack. Without them a card is late, but nothing is missed.
func (e *exam) judgeEvents(name string, subscribed []string, fix string) {
	missing := slices.DeleteFunc(e.GitHub.HookEvents(e.GitHub.IsApp()), func(event string) bool {
		return slices.Contains(subscribed, event) || slices.Contains(subscribed, "*")
	})
	text := name + " lacks events: " + strings.Join(missing, ", ")
	switch {
	case slices.ContainsFunc(missing, func(event string) bool { return event != "status" && event != "check_run" }):
		e.add(Problem, text, fix)
	case len(missing) > 0:
		e.add(Note, text+", so cards show some checks late", fix)
	}
}

func (e *exam) judgeHook(name string, hook github.HookSettings) {
	const (
		orSetup    = `, or run "pager setup", which repairs it`
		sameSecret = "give it the value of github.webhook_secret" + orSetup
	)
	before := len(e.Findings)
	e.judgeEvents(name, hook.Events, "select them in its settings"+orSetup)
	switch last := hook.LastResponse; {
	case !hook.Active:
		e.add(Problem, name+" is turned off", `tick "Active" in its settings`+orSetup)
	case e.Settings.GitHub.WebhookSecret == "":
		e.add(Problem, name+" is refused, since pager has no webhook secret", "set github.webhook_secret to its secret"+orSetup)
	case hook.Config.Secret == "":
		e.add(Problem, name+" has no secret, so pager refuses it", sameSecret)
	case last.Code == http.StatusUnauthorized:
		e.add(Problem, name+" has the wrong secret: its last delivery was refused", sameSecret)
	case last.Code/100 == 2:
	case e.Running == nil:
		e.add(Note, name+" is not seen to deliver while pager is stopped", `run "pager serve", then "pager doctor" again`)
	default:
		e.add(Problem, fmt.Sprintf("%s does not reach pager (%d %s)", name, last.Code, last.Message), "see that public_url leads to pager's listen address")
	}
	if len(e.Findings) == before {
		e.ok("%s delivers", name)
	}
}
