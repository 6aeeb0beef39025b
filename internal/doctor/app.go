package doctor

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/pager/pager/github"
)

// checkApp reports whether GitHub accepts the App's id and key.
func (c *checker) checkApp(ctx context.Context) bool {
	login, err := c.in.GitHub.BotLogin(ctx)
	if err == nil {
		c.appSettings, err = c.in.GitHub.AppSettings(ctx)
	}
	switch {
	case err == nil:
		c.findings.ok("the App acts as %s", login)
	case github.HasStatus(err, http.StatusUnauthorized, http.StatusNotFound):
		c.findings.add(Problem, fmt.Sprintf("the App is refused (%v)", err),
			"check github.app_id, github.app_key and this machine's clock")
	default:
		c.githubFailed("check the App", err)
	}
	return err == nil
}

// accessFix says how to let the credential see a repository, or all of an owner's.
func (c *checker) accessFix(name string) string {
	owner, _, _ := strings.Cut(name, "/")
	appOwner := c.appSettings.Owner.Login
	switch {
	case !c.in.GitHub.IsApp():
		return "give the token access to it"
	case appOwner == "" || strings.EqualFold(owner, appOwner):
		return "install the App on it"
	default:
		return "install the App on it" + c.privateAppHint()
	}
}

// privateAppHint is appended to the advice to install the App, when that may mean
// installing it on an account other than its owner's.
func (c *checker) privateAppHint() string {
	owner := c.appSettings.Owner.Login
	if owner == "" {
		return ""
	}
	return " (a private App can be installed only on its owner's account, " + owner +
		`: first transfer it, or choose "Make public", in its settings under Advanced)`
}

// checkAppHook checks the App's webhook. That cannot be pinged, so its secret is
// judged by the last delivery.
func (c *checker) checkAppHook(ctx context.Context) error {
	address, err := c.in.GitHub.AppHookURL(ctx)
	if err != nil {
		return err
	}
	const setURL = "in the App's settings, set the Webhook URL to "
	pagerURL := c.in.Settings.GitHubHookURL()
	switch {
	case address == "" && !c.polls():
		c.findings.add(Problem, "the App has no webhook, and polling is off", setURL+pagerURL)
		return nil
	case address == "":
		c.findings.add(Note, "the App has no webhook, so pager polls", setURL+pagerURL)
		return nil
	case !strings.EqualFold(strings.TrimSuffix(address, "/"), pagerURL):
		c.findings.add(Problem, "the App's webhook goes to another address, at "+hostOf(address), setURL+pagerURL)
		return nil
	}
	c.checkEvents("the App's webhook", c.appSettings.Events, `select them in the App's settings, under "Permissions & events"`)
	attempts, _, err := c.in.GitHub.DeliveryAttempts(ctx, github.NamedHook{Hook: github.Hook{ID: github.AppHook}}, "")
	if err != nil {
		return err
	}
	lastFailed := len(attempts) > 0 && !attempts[0].OK()
	wrongSecret := lastFailed && attempts[0].Code == http.StatusUnauthorized
	switch {
	case c.in.Settings.GitHub.WebhookSecret == "" || wrongSecret:
		c.findings.add(Problem, "pager refuses the App's webhook for its secret",
			"give the App's webhook secret and github.webhook_secret the same value")
	case lastFailed:
		c.findings.add(Note, "the App's last delivery failed ("+attempts[0].Status+")",
			"see that pager runs, and that public_url leads to its listen address")
	default:
		c.findings.ok("the App's webhook goes to pager")
	}
	return nil
}
