// Package acttest is the test rig of packages act, control and outcome. It runs them on
// a real store and flow engine, between the stand-ins for Telegram and GitHub, in a
// synctest bubble. It leaves out polling, the schedule, health and the settings file.
package acttest

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/act"
	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/internal/members"
	"github.com/pager/pager/internal/outcome"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

const (
	// Chat is the main chat. It has topics.
	Chat int64 = -1001000000001
	// PagerHost serves /control on the rig's network.
	PagerHost = "pager.test"
	// ControlSecret signs requests to /control.
	ControlSecret = "control-secret"

	webhookSecret = "webhook-secret"
)

// The people in the chat.
var (
	Maintainer = fakegram.User{ID: 1, Name: "Maintainer"} // has a GitHub token of their own
	Teammate   = fakegram.User{ID: 2, Name: "Teammate"}   // has only the shared token
	Stranger   = fakegram.User{ID: 3, Name: "Stranger"}   // is not in the settings
)

// A Rig is the packages under test and all that surrounds them.
type Rig struct {
	Network     sandbox.Network
	Telegram    *fakegram.Server
	GitHub      *fakehub.Hub
	Repo        *fakehub.Repo // acme/shop, which is public
	Hook        *fakehub.Hook // delivers Repo's webhooks
	ControlRepo *fakehub.Repo // acme/control, which is private

	// These are new after [Rig.Crash].
	Records *records.Records
	Engine  *flow.Engine
	Actor   *act.Actor
	Control *control.Control

	// DetailsRequested receives the items whose details pager wants to read from GitHub.
	DetailsRequested chan item.ID

	t      *testing.T
	dbPath string
	stop   func()

	mu     sync.Mutex
	policy item.Policy
}

// Run runs a test on a new rig.
func Run(t *testing.T, test func(t *testing.T, r *Rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &Rig{
			t:                t,
			dbPath:           filepath.Join(t.TempDir(), "pager.db"),
			DetailsRequested: make(chan item.ID, 1000),
			policy: item.Policy{
				Options: item.Options{Later: []item.Delay{"1h", "3h"}, Control: true, Assignees: []string{"maintainer", "teammate"}},
				Team:    item.Team{{Telegram: Maintainer.ID, GitHub: "maintainer"}, {Telegram: Teammate.ID, GitHub: "teammate"}},
				Chat:    Chat,
				Zone:    time.UTC,
			},
		}
		r.addStandIns()
		r.start()
		defer func() {
			r.stop()
			if t.Failed() {
				r.logChat()
			}
		}()
		r.Hook = r.Repo.AddHook(fakehub.HookConfig{URL: "http://webhooks.test/", Secret: webhookSecret})
		test(t, r)
	})
}

func (r *Rig) addStandIns() {
	r.Telegram = fakegram.New(fakegram.Token)
	r.Telegram.SetLimits(false)
	r.Telegram.AddChat(fakegram.Forum(Chat))
	r.Network.Handle("telegram.test", r.Telegram)

	r.GitHub = fakehub.New(r.Network.Client())
	r.Repo = r.GitHub.AddRepo("acme/shop", fakehub.Settings{Org: true})
	r.ControlRepo = r.GitHub.AddRepo("acme/control", fakehub.Settings{Org: true, Private: true})
	for _, login := range []string{"shared", "maintainer", "teammate"} {
		r.GitHub.AddToken(fakehub.Token{Value: login + "-token", Login: login})
		r.Repo.SetRole(login, fakehub.Member)
		r.ControlRepo.SetRole(login, fakehub.Member)
	}
	r.Network.Handle("github.test", r.GitHub)
}

// start opens the store, wires the parts and runs them until r.stop is called.
func (r *Rig) start() {
	log := slog.New(slog.DiscardHandler)
	db, err := store.Open(r.dbPath)
	r.Must(err)
	r.Records = records.New(db, log)
	r.Engine = flow.New(db, flow.Config{Logger: log})
	bot := telegram.New(telegram.Config{
		Token: fakegram.Token, APIURL: "http://telegram.test", HTTP: r.Network.Client(), Rate: 100_000,
	})
	reconciler := show.New(show.Config{
		Records: r.Records, Telegram: bot, Policy: r.Policy, Layout: show.ByItem, Log: log,
		InQuietHours: func(time.Time) bool { return false },
	})
	in := r.wire(bot, reconciler, log)
	permissions := members.Permissions{Records: r.Records, Intake: in, GitHub: r.githubClient("shared"), Log: log}

	ctx, cancel := context.WithCancel(context.Background())
	var parts sync.WaitGroup
	parts.Go(func() { reconciler.Run(ctx) })
	parts.Go(func() { permissions.Run(ctx) })
	parts.Go(func() { bot.Poll(ctx, r.Actor.Handle) })
	parts.Go(func() {
		if err := r.Engine.Run(ctx); err != nil {
			r.t.Error(err)
		}
	})
	r.stop = func() {
		cancel()
		parts.Wait()
		r.Actor.Wait()
		r.Must(db.Close())
	}
	synctest.Wait()
}

func (r *Rig) wire(bot *telegram.Client, reconciler *show.Reconciler, log *slog.Logger) *intake.Intake {
	shared := r.githubClient("shared")
	maintainers := r.githubClient("maintainer")
	in := &intake.Intake{
		Records:             r.Records,
		Policy:              r.Policy,
		SharedLogin:         func() string { return "shared" },
		RequestEvidence:     func(*store.Tx, item.ID) error { return nil },
		RequestUpdateChecks: func(*store.Tx, item.ID) error { return nil },
		RequestDetails: func(_ *store.Tx, id item.ID) error {
			r.DetailsRequested <- id
			return nil
		},
	}
	outcomes, err := outcome.New(outcome.Config{Records: r.Records, Engine: r.Engine, Reconciler: reconciler, Policy: r.Policy})
	r.Must(err)
	r.Control, err = control.New(control.Config{
		Records: r.Records, Intake: in, Engine: r.Engine, GitHub: shared, Reconciler: reconciler, Outcomes: outcomes,
		Policy: r.Policy, Log: log, Repo: "acme/control", Secret: ControlSecret, Language: "English",
		Health: func() health.Report { return health.Report{} },
	})
	r.Must(err)
	r.Actor, err = act.New(act.Config{
		Records: r.Records, Intake: in, Engine: r.Engine, Telegram: bot, Reconciler: reconciler, Outcomes: outcomes,
		Control: r.Control, Policy: r.Policy, Log: log,
		Status: func() (summary, details string) { return "all is well", "all is well with acme/control" },
		Credential: func(telegramID int64) (*github.Client, bool) {
			if telegramID == Maintainer.ID {
				return maintainers, true
			}
			return shared, false
		},
	})
	r.Must(err)
	in.Recheck = r.Actor.Recheck
	r.Control.PreparePrompt = r.Actor.PreparePrompt

	storeWebhook := func(delivery github.Delivery) error {
		return in.Records.Update(func(tx *store.Tx) error {
			return in.Apply(tx, item.Source(delivery.Event), delivery.Signals...)
		})
	}
	r.Network.Handle("webhooks.test", github.NewWebhookHandler(webhookSecret, storeWebhook, log))
	r.Network.Handle(PagerHost, r.Control)
	return in
}

func (r *Rig) githubClient(login string) *github.Client {
	client, err := github.New("http://github.test", login+"-token", &r.Network)
	r.Must(err)
	return client
}

// Crash starts pager again on the store as it is at this moment. As after a real crash,
// nothing that pager writes while it shuts down is kept.
func (r *Rig) Crash() {
	synctest.Wait() // so that no write is under way
	snapshot, err := os.ReadFile(r.dbPath)
	r.Must(err)
	r.stop()
	r.Must(os.WriteFile(r.dbPath, snapshot, 0o600))
	r.start()
}

// Policy returns the settings.
func (r *Rig) Policy() item.Policy {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.policy
}

// ChangePolicy changes the settings, as a reload does.
func (r *Rig) ChangePolicy(change func(*item.Policy)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.policy)
}
