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

// A draft is the answers so far. It holds the addresses too, so that a token
// goes to no other server when a setup is resumed without its flags, or with others.
type draft struct {
	TelegramAPI, GitHubAPI, PublicURL string

	BotToken string
	Code     string // the one-time code
	Chat     int64
	Senders  []sender // of the code, the first one first

	Way           way
	GitHubToken   string
	ReposChosen   bool
	Repos         []string
	WebhookSecret string
	App           github.Registration
}

func (w *wizard) draftPath() string { return w.Path + ".draft" }

// load reads the draft, or starts one.
func (w *wizard) load() (resumed bool, err error) {
	text, err := os.ReadFile(w.draftPath())
	if err == nil {
		err = json.Unmarshal(text, &w.draft)
	}
	if resumed = err == nil; !resumed && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("cannot read the earlier answers (%w); to start afresh, delete %s", err, w.draftPath())
	}
	w.Code = cmp.Or(w.Code, rand.Text()[:8])
	w.PublicURL = cmp.Or(w.present.PublicURL, w.PublicURL)
	if moves(w.TelegramAPI, w.present.Telegram.APIURL, config.DefaultTelegramAPI) {
		w.TelegramAPI, w.BotToken = w.present.Telegram.APIURL, ""
	}
	if moves(w.GitHubAPI, w.present.GitHub.APIURL, config.DefaultGitHubAPI) {
		w.GitHubAPI, w.GitHubToken, w.App = w.present.GitHub.APIURL, "", github.Registration{}
	}
	return resumed, nil
}

// moves reports whether the given server takes the place of the draft's.
func moves(drafted, given, byDefault string) bool {
	return drafted == "" || given != drafted && given != byDefault
}

func (w *wizard) save() error {
	text, err := json.Marshal(w.draft)
	if err == nil {
		err = config.WriteFile(w.draftPath(), text)
	}
	if err != nil {
		return fmt.Errorf("save the answers: %w", err)
	}
	return nil
}
