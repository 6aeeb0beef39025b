package setup

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
)

// A draft holds the answers so far, and is stored as JSON.
type draft struct {
	// The API URLs are kept with the tokens. Otherwise a setup that is resumed with
	// other flags, or with none, would send a token to a server that it is not for.
	TelegramAPI string
	GitHubAPI   string
	PublicURL   string

	BotToken string
	Code     string // the one-time code that a person sends to the bot
	Chat     int64
	Senders  []sender // in the order in which they sent the code

	Source        eventSource `json:"Way"`
	GitHubToken   string
	ReposChosen   bool // if so, no Repos means all that the token's user owns
	Repos         []string
	WebhookSecret string
	App           github.Registration

	Timezone *string // nil until it is asked for; empty to leave the setting as it is
}

func (w *wizard) draftPath() string { return w.cfg.Path + ".draft" }

// loadDraft reads the draft, or starts one.
func (w *wizard) loadDraft() (resumed bool, err error) {
	text, err := os.ReadFile(w.draftPath())
	if err == nil {
		err = json.Unmarshal(text, &w.draft)
	}
	resumed = err == nil
	if !resumed && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("cannot read the earlier answers (%w); to start afresh, delete %s", err, w.draftPath())
	}
	w.draft.Code = cmp.Or(w.draft.Code, rand.Text()[:8])
	w.draft.PublicURL = cmp.Or(w.existing.PublicURL, w.draft.PublicURL)
	if serverChanged(w.draft.TelegramAPI, w.existing.Telegram.APIURL, config.DefaultTelegramAPI) {
		w.draft.TelegramAPI = w.existing.Telegram.APIURL
		w.draft.BotToken = ""
	}
	if serverChanged(w.draft.GitHubAPI, w.existing.GitHub.APIURL, config.DefaultGitHubAPI) {
		w.draft.GitHubAPI = w.existing.GitHub.APIURL
		w.draft.GitHubToken = ""
		w.draft.App = github.Registration{}
	}
	return resumed, nil
}

// serverChanged reports whether the configured API URL replaces the draft's. The
// default URL does not: it only means that the flag was left out this time.
func serverChanged(drafted, configured, defaultURL string) bool {
	if drafted == "" {
		return true
	}
	return configured != drafted && configured != defaultURL
}

func (w *wizard) saveDraft() error {
	text, err := json.Marshal(w.draft)
	if err == nil {
		err = config.WriteFile(w.draftPath(), text)
	}
	if err != nil {
		return fmt.Errorf("save the answers: %w", err)
	}
	return nil
}
