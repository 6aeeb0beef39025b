// Package app wires pager's parts together and runs them. It promises no stable API.
//
// Start at [New], which builds a [Pager] on a store, and [Pager.Run]. A [Server] is
// "pager serve": it opens the store, listens, and keeps a Pager running. A [Client]
// is how the other commands reach the records.
package app

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/act"
	"github.com/pager/pager/internal/catchup"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/outcome"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// A Pager is all the parts, wired together on one store.
type Pager struct {
	Config   *config.Config // as it was at the start
	DB       *store.DB
	Records  *records.Records
	Engine   *flow.Engine
	Telegram *telegram.Client
	Schedule *schedule.Schedule

	settings   *settings
	log        *slog.Logger
	catchup    *catchup.Catchup
	reconciler *show.Reconciler
	actor      *act.Actor
	control    *control.Control
	heartbeat  *heartbeat
	monitor    *health.Monitor
	started    time.Time
	firstStart time.Time
	outdated   atomic.Bool // the last reload was refused

	chatsChecked atomic.Bool // Telegram has answered about every chat since the start
}

// New wires a pager to a store. All its outside calls go through transport.
// It works while Telegram and GitHub are down.
func New(ctx context.Context, cfg *config.Config, db *store.DB, transport http.RoundTripper, log *slog.Logger) (*Pager, error) {
	p := &Pager{Config: cfg, log: log, DB: db, Records: records.New(db, log), started: time.Now()}
	return p, p.wire(ctx, schedule.Transport(transport))
}

func (p *Pager) wire(ctx context.Context, transport http.RoundTripper) (err error) {
	cfg := p.Config
	if p.settings, err = newSettings(cfg, transport); err != nil {
		return err
	}
	if p.monitor, err = p.newMonitor(); err != nil {
		return err
	}
	p.settings.shared.OnCall(noteCalls(p.monitor.GitHub))
	p.Telegram = telegram.New(telegram.Config{
		Token: cfg.Telegram.Token.Reveal(), APIURL: cfg.Telegram.APIURL, Rate: cfg.Telegram.Rate,
		HTTP: &http.Client{Transport: transport}, OnCall: noteCalls(p.monitor.Telegram), Logger: p.log,
	})
	if err := p.recall(ctx); err != nil {
		return err
	}
	p.Engine = flow.New(p.DB, flow.Config{Logger: p.log})
	p.reconciler = show.New(show.Config{
		Records: p.Records, Telegram: p.Telegram, Policy: p.settings.policy, Log: p.log,
		Layout: show.Layout(cfg.Telegram.Layout), InQuietHours: cfg.QuietHours.Contains,
	})
	p.catchup, err = p.newCatchup()
	if err != nil {
		return err
	}
	if err := p.catchup.Intake.FollowRepoSettings(); err != nil {
		return err
	}
	outcomes, err := outcome.New(outcome.Config{
		Records: p.Records, Engine: p.Engine, Reconciler: p.reconciler, Policy: p.settings.policy,
	})
	if err != nil {
		return err
	}
	if p.control, err = p.newControl(outcomes); err != nil {
		return err
	}
	p.actor, err = act.New(act.Config{
		Records: p.Records, Intake: p.catchup.Intake, Engine: p.Engine, Telegram: p.Telegram, Reconciler: p.reconciler,
		Policy: p.settings.policy, Credential: p.settings.credential, SharedMerge: cfg.GitHub.SharedMerge,
		Outcomes: outcomes, Control: p.control, Status: p.status, Log: p.log,
	})
	if err != nil {
		return err
	}
	p.catchup.Intake.Recheck = p.actor.Recheck
	p.heartbeat = newHeartbeat(cfg.Health.HeartbeatURL, transport)
	p.SetSteps(p.Steps())
	return nil
}

// Policy returns the rules and the people that apply now.
func (p *Pager) Policy() item.Policy { return p.settings.policy() }

// Run works until ctx ends, and returns once every part has stopped.
func (p *Pager) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var parts sync.WaitGroup
	defer parts.Wait()
	defer stop()

	p.rehome() // only now has a new leader been given the rules that were reloaded
	parts.Go(func() { p.reconciler.Run(ctx) })
	parts.Go(func() { p.Schedule.Run(ctx) })
	parts.Go(func() { p.monitor.Run(ctx) })
	parts.Go(func() { p.probeGitHub(ctx) })
	parts.Go(func() { p.catchup.WatchAccess(ctx) })
	parts.Go(func() { p.beat(ctx) })
	parts.Go(func() { p.greet(ctx) })
	parts.Go(func() { p.watchGitHub(ctx) })
	parts.Go(func() {
		p.hearTelegram(ctx)
		p.actor.Wait()
	})
	return p.Engine.Run(ctx)
}

// Reload takes new rules and people, or keeps the old ones if the new are wrong.
func (p *Pager) Reload(cfg *config.Config, err error) {
	if err == nil {
		err = p.settings.reload(cfg)
	}
	p.outdated.Store(err != nil)
	logReload(p.log, cfg, err)
	if err != nil {
		return
	}
	if keys := p.Config.NeedRestart(cfg); len(keys) > 0 {
		p.log.Warn("Other settings have changed, and need a restart", "keys", strings.Join(keys, ", "))
	}
	p.rehome()
}

func (p *Pager) rehome() {
	if err := p.catchup.Intake.FollowChatSettings(); err != nil {
		p.log.Error("The items could not be moved to the chats that the settings now name", "error", err)
	}
}

func logReload(log *slog.Logger, cfg *config.Config, err error) {
	if err != nil {
		log.Error("The settings were not reloaded; the old ones stay", "error", err)
		return
	}
	log.Info("The rules and people were reloaded", "rules", len(cfg.Rules), "people", len(cfg.People))
}
