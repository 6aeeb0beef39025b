package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

// The cast of a stage. Its hosts exist only in memory.
const (
	stageChat   = -1001000000001
	stageUser   = 1001
	stageSecret = "stand-in webhook secret"
	stageToken  = "stand-in-github-token"

	pagerHost    = "pager.test"
	telegramHost = "telegram.test"
	githubHost   = "github.test"
)

// A stage is the real pager between the two stand-ins, for the demo and the tests.
type stage struct {
	network  sandbox.Network
	telegram *fakegram.Server
	github   *fakehub.Hub
	repo     *fakehub.Repo // acme/shop, which "maintainer" owns
	person   fakegram.User // that maintainer, in the chat

	environ []string // later entries win
	log     *slog.Logger

	// Every start uses these, so a test can put faults between pager and its store or its network.
	wrapStore func(store.Backend) store.Backend // may be nil
	transport http.RoundTripper

	pager *pager // nil while it is down
	halt  func() error
}

// newStage sets a stage whose pager keeps its data in dir, and is not yet started.
func newStage(dir string, log *slog.Logger, settings ...string) *stage {
	s := &stage{telegram: fakegram.New(fakegram.Token), person: fakegram.User{ID: stageUser, Name: "Maintainer"}, log: log}
	s.transport = &s.network
	s.telegram.AddChat(fakegram.Forum(stageChat))
	s.github = fakehub.New(s.network.Client())
	s.github.AddToken(fakehub.Token{Value: stageToken, Login: "maintainer"})
	s.repo = s.github.AddRepo("acme/shop", fakehub.Settings{Org: true})
	s.repo.SetRole("maintainer", fakehub.Owner)
	s.network.Handle(telegramHost, s.telegram)
	s.network.Handle(githubHost, s.github)
	s.environ = append([]string{
		"PAGER_DATA=" + dir,
		"PAGER_TELEGRAM_API_URL=http://" + telegramHost,
		"PAGER_TELEGRAM_TOKEN=" + fakegram.Token,
		fmt.Sprint("PAGER_TELEGRAM_CHAT=", int64(stageChat)),
		fmt.Sprint("PAGER_TELEGRAM_USERS=", stageUser),
		"PAGER_GITHUB_API_URL=http://" + githubHost,
		"PAGER_GITHUB_TOKEN=" + stageToken,
		"PAGER_GITHUB_WEBHOOK_SECRET=" + stageSecret,
	}, settings...)
	return s
}

func stageHook() fakehub.HookConfig {
	return fakehub.HookConfig{URL: "http://" + pagerHost + "/github", Secret: stageSecret}
}

// start starts pager, on the data that it had when it stopped.
func (s *stage) start(ctx context.Context) error {
	cfg, err := config.Load("", s.environ)
	if err != nil {
		return err
	}
	if err := cfg.PrepareData(); err != nil {
		return err
	}
	backend, err := openBackend(ctx, cfg, postgres.Open)
	if err != nil {
		return err
	}
	if s.wrapStore != nil {
		backend = s.wrapStore(backend)
	}
	db, err := migrated(backend, cfg, s.log)
	if err != nil {
		return err
	}
	p, err := newPager(ctx, cfg, db, s.transport, s.log)
	if err != nil {
		return errors.Join(err, db.Close())
	}
	s.network.Handle(pagerHost, p.handler())
	s.network.Up(pagerHost)
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() { stopped <- p.run(ctx) }()
	s.pager, s.halt = p, func() error {
		cancel()
		return errors.Join(<-stopped, db.Close())
	}
	return nil
}

// stop stops pager, if it is running.
func (s *stage) stop() error {
	if s.pager == nil {
		return nil
	}
	s.network.Down(pagerHost)
	s.pager = nil
	return s.halt()
}

// cards returns the messages in the main chat that have buttons and hold all the texts.
func (s *stage) cards(texts ...string) []fakegram.Message {
	return slices.DeleteFunc(s.telegram.Shown(stageChat), func(m fakegram.Message) bool {
		return len(m.Buttons) == 0 || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(m.Text, text) })
	})
}

// label returns the whole label of a card's button, given the words after its emoji.
func label(card fakegram.Message, words string) string {
	for _, l := range card.Labels() {
		if _, after, _ := strings.Cut(l, " "); after == words {
			return l
		}
	}
	return words
}
