package doctor

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/pager/pager/github"
)

// app reports whether GitHub takes the App's id and key.
func (e *exam) app(ctx context.Context) bool {
	login, err := e.GitHub.BotLogin(ctx)
	if err == nil {
		e.appSettings, err = e.GitHub.AppSettings(ctx)
	}
	switch {
	case err == nil:
		e.ok("the App acts as %s", login)
	case github.HasStatus(err, http.StatusUnauthorized, http.StatusNotFound):
		e.add(Problem, fmt.Sprintf("the App is refused (%v)", err), "check github.app_id, github.app_key and this machine's clock")
	default:
		e.githubFailed("check the App", err)
	}
	return err == nil
}

// accessFix says how to let the credential see a repository, or all of an owner's.
func (e *exam) accessFix(name string) string {
	owner, _, _ := strings.Cut(name, "/")
	appOwner := e.appSettings.Owner.Login
	switch {
	case !e.GitHub.IsApp():
		return "give the token access to it"
	case appOwner == "" || strings.EqualFold(owner, appOwner):
		return "install the App on it"
	default:
		return "install the App on it" + e.privateAppHint()
	}
}

// privateAppHint goes after the advice to install the App on what may be another account.
func (e *exam) privateAppHint() string {
	owner := e.appSettings.Owner.Login
	if owner == "" {
		return ""
	}
	return " (a private App can be installed only on its owner's account, " + owner + `: first transfer it, or choose "Make public", in its settings under Advanced)`
}

// appHook judges the secret by the last delivery, since an App's hook cannot be pinged.
func (e *exam) appHook(ctx context.Context) error {
	address, err := e.GitHub.AppHookURL(ctx)
	if err != nil {
		return err
	}
	const setURL = "in the App's settings, set the Webhook URL to "
	switch ours := e.Settings.GitHubHookURL(); {
	case address == "" && !e.polls():
		e.add(Problem, "the App has no webhook, and polling is off", setURL+ours)
		return nil
	case address == "":
		e.add(Note, "the App has no webhook, so pager polls", setURL+ours)
		return nil
	case !strings.EqualFold(strings.TrimSuffix(address, "/"), ours):
		e.add(Problem, "the App's webhook goes to another address, at "+host(address), setURL+ours)
		return nil
	}
	e.judgeEvents("the App's webhook", e.appSettings.Events, `select them in the App's settings, under "Permissions & events"`)
	attempts, _, err := e.GitHub.DeliveryAttempts(ctx, github.NamedHook{Hook: github.Hook{ID: github.AppHook}}, "")
	switch {
	case err != nil:
		return err
	case e.Settings.GitHub.WebhookSecret == "" || len(attempts) > 0 && attempts[0].Code == http.StatusUnauthorized:
		e.add(Problem, "pager refuses the App's webhook for its secret", "give the App's webhook secret and github.webhook_secret the same value")
	case len(attempts) > 0 && !attempts[0].OK():
		e.add(Note, "the App's last delivery failed ("+attempts[0].Status+")", "see that pager runs, and that public_url leads to its listen address")
	default:
		e.ok("the App's webhook goes to pager")
	}
	return nil
}
