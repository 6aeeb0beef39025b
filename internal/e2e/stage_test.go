package e2e

import (
	"log/slog"

	"github.com/pager/pager/internal/demo"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// The ids, secrets and in-memory hosts of a stage.
const (
	stageChat   = demo.ChatID
	stageUser   = demo.UserID
	stageSecret = demo.WebhookSecret
	stageToken  = demo.GitHubToken

	pagerHost    = demo.PagerHost
	telegramHost = demo.TelegramHost
	githubHost   = demo.GitHubHost
)

// The exit codes that the manual promises.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

// A stage is a [demo.Stage] under the names that its parts had in the first release,
// since released_story_test.go has to compile in that release too.
type stage struct {
	*demo.Stage
	network  *sandbox.Network
	telegram *fakegram.Server
	github   *fakehub.Hub
	repo     *fakehub.Repo
	person   fakegram.User
}

func newStage(dir string, log *slog.Logger, settings ...string) *stage {
	return stageOf(demo.NewStage(dir, log, settings...))
}

func stageOf(s *demo.Stage) *stage {
	return &stage{Stage: s, network: s.Network, telegram: s.Telegram, github: s.GitHub, repo: s.Repo, person: s.Person}
}

func (s *stage) cards(texts ...string) []fakegram.Message { return s.Cards(texts...) }

func stageHook() fakehub.HookConfig { return demo.Hook() }

func label(card fakegram.Message, words string) string { return demo.Label(card, words) }
