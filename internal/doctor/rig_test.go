package doctor_test

import (
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/doctor"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/conform"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

const (
	chat        = -1001000000001
	githubToken = "stand-in-github-token"
	hookURL     = "https://pager.test/github"
	hookSecret  = "stand-in-secret"
)

// A rig starts with nothing wrong.
type rig struct {
	*testing.T
	network  sandbox.Network
	telegram *fakegram.Server
	github   *fakehub.Hub
	repo     *fakehub.Repo
	environ  []string
	running  *health.Report
	stored   []records.Repo
	apiURL   string

	notInPrivate []string
}

func inRig(t *testing.T, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, telegram: fakegram.New(fakegram.Token), apiURL: "http://github.test"}
		r.telegram.AddChat(fakegram.Forum(chat))
		r.github = fakehub.New(r.network.Client())
		conform.Telegram(t, r.telegram)
		conform.GitHub(t, r.github)
		r.token(fakehub.Token{})
		r.repo = r.github.AddRepo("owner/shop", fakehub.Settings{Private: true})
		r.network.Handle("telegram.test", r.telegram)
		r.network.Handle("github.test", r.github)
		r.set("DATA="+t.TempDir(), "TELEGRAM_TOKEN="+fakegram.Token, fmt.Sprint("TELEGRAM_CHAT=", int64(chat)),
			"TELEGRAM_USERS=1", "GITHUB_TOKEN="+githubToken)
		test(r)
	})
}

func (r *rig) set(settings ...string) {
	for _, s := range settings {
		r.environ = append(r.environ, "PAGER_"+s)
	}
}

func (r *rig) token(t fakehub.Token) {
	t.Value = githubToken
	t.Login = "owner"
	r.github.AddToken(t)
}

func (r *rig) role(role fakegram.Role) {
	r.telegram.ChangeChat(chat, func(c *fakegram.Chat) { c.Role = role })
}

func (r *rig) bot() *telegram.Client {
	return telegram.New(telegram.Config{Token: fakegram.Token, APIURL: "http://telegram.test", HTTP: r.network.Client()})
}

func (r *rig) webhook(url string) {
	if err := r.bot().SetWebhook(r.Context(), url, "secret"); err != nil {
		r.Fatal(err)
	}
}

// hook adds a hook while pager is down, and then has pager running at its public address.
func (r *rig) hook(c fakehub.HookConfig) *fakehub.Hook {
	hook := r.repo.AddHook(c)
	r.serve()
	return hook
}

// app makes the credential an App that is installed, and whose hook has pinged the running pager.
func (r *rig) app(c fakehub.HookConfig) *fakehub.Installation {
	app := r.github.AddApp("pager")
	app.SetOwner("owner")
	r.set("GITHUB_TOKEN=", fmt.Sprint("GITHUB_APP_ID=", app.ID()), "GITHUB_APP_KEY="+app.Key(), "PEOPLE=1:owner")
	r.serve()
	app.AddHook(c)
	return app.Install("owner")
}

// eventsBut returns the events that pager uses, less some.
func eventsBut(app bool, without ...string) []string {
	return slices.DeleteFunc(github.Events(app), func(event string) bool { return slices.Contains(without, event) })
}

// serve has pager running at its public address.
func (r *rig) serve() {
	r.set("PUBLIC_URL=https://pager.test", "GITHUB_WEBHOOK_SECRET="+hookSecret)
	r.network.Handle("pager.test",
		github.NewWebhookHandler(hookSecret, func(github.Delivery) error { return nil }, slog.New(slog.DiscardHandler)))
	r.running = &health.Report{}
}

func (r *rig) check() doctor.Findings {
	cfg, err := config.Load("", r.environ)
	if err != nil {
		return doctor.FromLoadError(err)
	}
	client, err := github.New(r.apiURL, githubToken, &r.network)
	if id := cfg.GitHub.AppID; id != 0 {
		client, err = github.NewApp(r.apiURL, github.App{ID: id, Key: cfg.GitHub.AppKey.Reveal()}, &r.network)
	}
	if err != nil {
		r.Fatal(err)
	}
	return doctor.Check(r.Context(), doctor.Input{
		Settings: cfg, Telegram: r.bot(), GitHub: client, Tokens: map[string]*github.Client{"github.token": client}, Running: r.running,
		Stored:       r.stored,
		NotInPrivate: r.notInPrivate,
		Credential:   func(int64) (*github.Client, bool) { return client, !client.IsApp() && len(cfg.Team()) == 1 },
	})
}

// faults returns the notes and the problems.
func (r *rig) faults() doctor.Findings {
	return slices.DeleteFunc(r.check(), func(f doctor.Finding) bool { return f.Level == doctor.OK })
}
