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
	attempts, _, err := e.GitHub.Attempts(ctx, github.HookAt{Hook: github.Hook{ID: github.AppHook}}, "")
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
