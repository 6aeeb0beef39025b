package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records/store"
)

// The ids, secrets and hosts of a stage. The hosts exist only on its in-memory network.
const (
	ChatID        = -1001000000001
	UserID        = 1001
	WebhookSecret = "stand-in webhook secret"
	GitHubToken   = "stand-in-github-token"

	PagerHost    = "pager.test"
	TelegramHost = "telegram.test"
	GitHubHost   = "github.test"
)

// A Stage is the real pager between the two stand-ins, for the demo and the tests.
type Stage struct {
	Network  *sandbox.Network
	Telegram *fakegram.Server
	GitHub   *fakehub.Hub
	Repo     *fakehub.Repo // acme/shop, which "maintainer" owns
	Person   fakegram.User // that maintainer, in the chat

	// Each start reads these, so a test can change the settings, or put faults between
	// pager and its store or its network.
	Environ   []string // later entries win
	Log       *slog.Logger
	WrapStore func(store.Backend) store.Backend // may be nil
	Transport http.RoundTripper

	Pager *app.Pager // nil while it is stopped
	stop  func() error
}

// NewStage returns a stage whose pager keeps its data in dir, and is not yet started.
// The settings are PAGER_ variables.
func NewStage(dir string, log *slog.Logger, settings ...string) *Stage {
	s := &Stage{
		Network:  &sandbox.Network{},
		Telegram: fakegram.New(fakegram.Token),
		Person:   fakegram.User{ID: UserID, Name: "Maintainer"},
		Log:      log,
	}
	s.Transport = s.Network
	s.Telegram.AddChat(fakegram.Forum(ChatID))
	s.GitHub = fakehub.New(s.Network.Client())
	s.GitHub.AddToken(fakehub.Token{Value: GitHubToken, Login: "maintainer"})
	s.Repo = s.GitHub.AddRepo("acme/shop", fakehub.Settings{Org: true})
	s.Repo.SetRole("maintainer", fakehub.Owner)
	s.Network.Handle(TelegramHost, s.Telegram)
	s.Network.Handle(GitHubHost, s.GitHub)
	s.Environ = append([]string{
		"PAGER_DATA=" + dir,
		"PAGER_TELEGRAM_API_URL=http://" + TelegramHost,
		"PAGER_TELEGRAM_TOKEN=" + fakegram.Token,
		fmt.Sprint("PAGER_TELEGRAM_CHAT=", int64(ChatID)),
		fmt.Sprint("PAGER_TELEGRAM_USERS=", UserID),
		"PAGER_GITHUB_API_URL=http://" + GitHubHost,
		"PAGER_GITHUB_TOKEN=" + GitHubToken,
		"PAGER_GITHUB_WEBHOOK_SECRET=" + WebhookSecret,
	}, settings...)
	return s
}

// Hook returns the settings of a webhook that delivers to the stage's pager.
func Hook() fakehub.HookConfig {
	return fakehub.HookConfig{URL: "http://" + PagerHost + "/github", Secret: WebhookSecret}
}

// Start starts pager, on the data that it had when it stopped.
func (s *Stage) Start(ctx context.Context) error {
	cfg, err := config.Load("", s.Environ)
	if err != nil {
		return err
	}
	if err := cfg.PrepareData(); err != nil {
		return err
	}
	backend, err := app.OpenBackend(ctx, cfg)
	if err != nil {
		return err
	}
	if s.WrapStore != nil {
		backend = s.WrapStore(backend)
	}
	db, err := app.Migrate(backend, cfg, s.Log)
	if err != nil {
		return err
	}
	p, err := app.New(ctx, cfg, db, s.Transport, s.Log)
	if err != nil {
		return errors.Join(err, db.Close())
	}
	s.Network.Handle(PagerHost, p.Handler())
	s.Network.Up(PagerHost)
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() { stopped <- p.Run(ctx) }()
	s.Pager = p
	s.stop = func() error {
		cancel()
		return errors.Join(<-stopped, db.Close())
	}
	return nil
}

// Stop stops pager, if it is running.
func (s *Stage) Stop() error {
	if s.Pager == nil {
		return nil
	}
	s.Network.Down(PagerHost)
	err := s.stop()
	s.Pager = nil
	s.stop = nil
	return err
}

// Cards returns the messages in the main chat that have buttons and hold all the texts.
func (s *Stage) Cards(texts ...string) []fakegram.Message {
	return slices.DeleteFunc(s.Telegram.Shown(ChatID), func(m fakegram.Message) bool {
		lacks := func(text string) bool { return !strings.Contains(m.Text, text) }
		return len(m.Buttons) == 0 || slices.ContainsFunc(texts, lacks)
	})
}

// Label returns the whole label of a card's button, given the words after its emoji.
// If the card has no such button, it returns the words.
func Label(card fakegram.Message, words string) string {
	for _, l := range card.Labels() {
		if _, after, _ := strings.Cut(l, " "); after == words {
			return l
		}
	}
	return words
}
