package setup

import (
	"context"
	"fmt"
	"os"

	"github.com/pager/pager/internal/config"
)

// writeSettings writes the answers to the settings file, checks that it loads,
// and deletes the draft.
func (w *wizard) writeSettings(context.Context) error {
	if err := w.changes().Apply(w.cfg.Path); err != nil {
		return fmt.Errorf("write the settings: %w", err)
	}
	w.console.print("")
	w.console.printOK("The settings are in %s.", w.cfg.Path)
	loaded, err := config.Load(w.cfg.Path, w.cfg.Environ)
	if err != nil {
		return err
	}
	telegramDiffers := loaded.Telegram.Token.Reveal() != w.draft.BotToken || loaded.Telegram.Chat != w.draft.Chat
	githubDiffers := w.login != "" && loaded.GitHub.Token.Reveal() != w.draft.GitHubToken
	if telegramDiffers || githubDiffers {
		w.console.printWarning("A PAGER_ variable overrides a token or the chat that you gave. Unset it.")
	}
	return os.Remove(w.draftPath())
}

// changes turns the answers into changes to the settings file.
func (w *wizard) changes() config.Changes {
	// The API URLs are removed here, and set again below unless they are the defaults.
	c := config.Changes{"telegram.chat": w.draft.Chat, "telegram.api_url": nil, "github.api_url": nil}
	setIfDifferent := func(key, answer, current string) {
		if answer != "" && answer != current {
			c[key] = answer
		}
	}
	setIfDifferent("public_url", w.draft.PublicURL, "")
	setIfDifferent("telegram.api_url", w.draft.TelegramAPI, config.DefaultTelegramAPI)
	setIfDifferent("github.api_url", w.draft.GitHubAPI, config.DefaultGitHubAPI)

	// An unchanged secret is not written. It may be kept in the environment, or in
	// a file of its own, on purpose.
	setIfDifferent("telegram.token", w.draft.BotToken, w.existing.Telegram.Token.Reveal())
	setIfDifferent("github.token", w.draft.GitHubToken, w.existing.GitHub.Token.Reveal())
	setIfDifferent("github.webhook_secret", w.draft.WebhookSecret, w.existing.GitHub.WebhookSecret.Reveal())

	// The settings may have an App or a token, but not both.
	if w.draft.App.ID != 0 {
		c["github.app_id"] = w.draft.App.ID
		c["github.app_key"] = w.draft.App.Key
		c["github.token"] = nil
	} else if w.draft.GitHubToken != "" && w.existing.GitHub.AppID != 0 {
		c["github.app_id"] = nil
		c["github.app_key"] = nil
	}
	if len(w.draft.Repos) > 0 {
		c["github.repos"] = w.draft.Repos
	}
	if people := w.peopleTables(); len(people) > 0 {
		c["people"] = people
	}
	if w.draft.Timezone != nil {
		setIfDifferent("timezone", *w.draft.Timezone, "")
	}
	setIfDifferent("quiet_hours", w.quietHours, "")
	if w.quietHours == noQuietHours {
		c["quiet_hours"] = nil
	}
	return c
}
