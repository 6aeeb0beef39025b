package e2e

import (
	"log/slog"
	"slices"
	"strings"

	"github.com/pager/pager/internal/demo"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// The ids, secrets and in-memory hosts of a fixture.
const (
	mainChat      = demo.ChatID
	maintainerID  = demo.UserID
	webhookSecret = demo.WebhookSecret
	githubToken   = demo.GitHubToken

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

// A fixture is what both rigs have: the stand-ins, the repository acme/shop, its maintainer as
// a Telegram user, and pager's settings. The fields keep their names from the first release,
// because released_story_test.go has to compile there too.
type fixture struct {
	*demo.Stage
	network  *sandbox.Network
	telegram *fakegram.Server
	github   *fakehub.Hub
	repo     *fakehub.Repo
	person   fakegram.User
}

func newFixture(dir string, log *slog.Logger, settings ...string) *fixture {
	return fixtureOf(demo.NewStage(dir, log, append([]string{digestOff}, settings...)...))
}

func fixtureOf(s *demo.Stage) *fixture {
	return &fixture{Stage: s, network: s.Network, telegram: s.Telegram, github: s.GitHub, repo: s.Repo, person: s.Person}
}

// cards returns the cards that contain all the texts. A summary and an inbox repeat the titles
// of other items, so they count only if their heading has one of the texts.
func (s *fixture) cards(texts ...string) []fakegram.Message {
	return slices.DeleteFunc(s.Cards(texts...), func(m fakegram.Message) bool {
		heading, _, _ := strings.Cut(m.Text, "\n")
		isList := strings.Contains(heading, " Summary") || strings.HasPrefix(heading, "📬")
		inHeading := func(text string) bool { return strings.Contains(heading, text) }
		return isList && len(texts) > 0 && !slices.ContainsFunc(texts, inHeading)
	})
}

func hookConfig() fakehub.HookConfig { return demo.Hook() }

// label returns the full label of the card's button with a text, or the text itself if there
// is no such button.
func label(card fakegram.Message, buttonText string) string { return demo.Label(card, buttonText) }
