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
	maxHookRepos = 15              // only this many have their hooks checked
	pingWait     = 2 * time.Second // for GitHub to deliver the pings
)

func (c *checker) checkWebhooks(ctx context.Context) {
	hasSecret := c.in.Settings.GitHub.WebhookSecret != ""
	switch {
	case !c.polls() && !hasSecret:
		c.findings.add(Problem, "no news can arrive: polling is off, and webhooks are refused",
			"turn github.poll on, or set github.webhook_secret")
	case c.in.Settings.PublicURL == "":
		if hasSecret {
			c.findings.add(Note, "webhooks cannot be checked, since pager does not know its address", "set public_url")
		}
	case c.in.GitHub.IsApp():
		if err := c.checkAppHook(ctx); err != nil {
			c.githubFailed("check the App's webhook", err)
		}
	default:
		c.checkRepoHooks(ctx)
	}
}

func (c *checker) polls() bool { return c.in.Settings.GitHub.Poll.Every > 0 }

func (c *checker) checkRepoHooks(ctx context.Context) {
	repos := c.repos[:min(len(c.repos), maxHookRepos)]
	c.pingHooks(ctx, repos)
	var withoutHook []string
	for _, repo := range repos {
		hooks, err := c.in.GitHub.Hooks(ctx, repo)
		if github.Refusal(err) != nil {
			continue // checkPermissions has reported it
		}
		if err != nil {
			c.githubFailed("list the webhooks of "+repo.Name, err)
			return
		}
		if !c.checkPagerHook(repo, hooks) {
			withoutHook = append(withoutHook, repo.Name)
		}
	}
	if len(withoutHook) > 0 && c.in.Settings.GitHub.WebhookSecret != "" {
		c.findings.add(Note, "there is no webhook to pager in "+listSome(withoutHook),
			`unless the organisation has one, run "pager setup" to add them`)
	}
}

// pingHooks has GitHub deliver a ping to each of pager's hooks, so that their last
// responses are fresh. GitHub never shows a hook's secret, so only a delivery to
// the running pager proves that it is right.
func (c *checker) pingHooks(ctx context.Context, repos []item.Repo) {
	if c.in.Running == nil {
		return
	}
	pinged := false
	for _, repo := range repos {
		hooks, _ := c.in.GitHub.RepoHooks(ctx, repo, c.in.Settings.GitHubHookURL()) // checkRepoHooks reports a failure
		for _, hook := range hooks {
			if err := c.in.GitHub.PingHook(ctx, repo, hook.ID); err == nil {
				pinged = true
			}
		}
	}
	if pinged {
		select {
		case <-time.After(pingWait):
		case <-ctx.Done():
		}
	}
}

// checkPagerHook checks the hook that is pager's, or that seems meant to be but has
// the wrong URL. It reports whether there is one.
func (c *checker) checkPagerHook(repo item.Repo, hooks []github.HookSettings) bool {
	address := c.in.Settings.GitHubHookURL()
	name := "the webhook of " + repo.Name
	if i := slices.IndexFunc(hooks, func(h github.HookSettings) bool { return h.DeliversTo(address) }); i >= 0 {
		c.checkHook(name, hooks[i])
		return true
	}
	if c.in.Settings.GitHub.WebhookSecret == "" { // pager expects no webhook, so these are other programs'
		return false
	}
	for _, hook := range hooks {
		u, err := url.Parse(hook.Config.URL)
		if err != nil {
			continue
		}
		if strings.EqualFold(u.Host, hostOf(address)) || u.Path == "/github" {
			c.findings.add(Problem, fmt.Sprintf("%s goes to %s://%s%s, where pager is not", name, u.Scheme, u.Host, u.Path),
				"set its Payload URL to "+address)
			return true
		}
	}
	return false
}

// lateEvents are those whose absence only delays what pager learns, each with the effect.
var lateEvents = map[string]string{
	"check_run":  "cards show some checks late",
	"status":     "cards show some checks late",
	"membership": "a change to a team takes up to a day",

	"pull_request_review_thread": "resolving a review thread does not end its turn at once",
}

// checkEvents reports the events that a hook lacks. If all are [lateEvents], that is only a note.
func (c *checker) checkEvents(name string, subscribed []string, fix string) {
	missing := slices.DeleteFunc(c.in.GitHub.HookEvents(c.in.GitHub.IsApp()), func(event string) bool {
		neverSent := event == "membership" && !c.watchesOrg
		return neverSent || slices.Contains(subscribed, event) || slices.Contains(subscribed, "*")
	})
	var effects []string
	for _, event := range missing {
		effects = append(effects, lateEvents[event])
	}
	lacksChecks := slices.Contains(missing, "check_run") || slices.Contains(missing, "status")
	missesRedChecks := lacksChecks && !c.polls() // nothing else tells of an outside check on the default branch
	text := name + " lacks events: " + strings.Join(missing, ", ")
	switch {
	case slices.Contains(effects, ""), missesRedChecks:
		c.findings.add(Problem, text, fix)
	case len(missing) > 0:
		c.findings.add(Note, text+", so "+strings.Join(slices.Compact(effects), ", and "), fix)
	}
}

func (c *checker) checkHook(name string, hook github.HookSettings) {
	const (
		orSetup    = `, or run "pager setup", which repairs it`
		sameSecret = "give it the value of github.webhook_secret" + orSetup
	)
	before := len(c.findings)
	c.checkEvents(name, hook.Events, "select them in its settings"+orSetup)
	last := hook.LastResponse
	lastFailed := last.Code/100 != 2
	switch {
	case !hook.Active:
		c.findings.add(Problem, name+" is turned off", `tick "Active" in its settings`+orSetup)
	case c.in.Settings.GitHub.WebhookSecret == "":
		c.findings.add(Problem, name+" is refused, since pager has no webhook secret",
			"set github.webhook_secret to its secret"+orSetup)
	case hook.Config.Secret == "":
		c.findings.add(Problem, name+" has no secret, so pager refuses it", sameSecret)
	case last.Code == http.StatusUnauthorized:
		c.findings.add(Problem, name+" has the wrong secret: its last delivery was refused", sameSecret)
	case lastFailed && c.in.Running == nil:
		c.findings.add(Note, name+" is not seen to deliver while pager is stopped", `run "pager serve", then "pager doctor" again`)
	case lastFailed:
		c.findings.add(Problem, fmt.Sprintf("%s does not reach pager (%d %s)", name, last.Code, last.Message),
			"see that public_url leads to pager's listen address")
	}
	if len(c.findings) == before {
		c.findings.ok("%s delivers", name)
	}
}
