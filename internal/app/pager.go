package main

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
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// A pager is all the parts, wired together.
type pager struct {
	cfg      *config.Config // as it was at the start
	settings *settings
	log      *slog.Logger

	db         *store.DB
	records    *records.Records
	engine     *flow.Engine
	telegram   *telegram.Client
	catchup    *catchup.Catchup
	reconciler *show.Reconciler
	actor      *act.Actor
	control    *control.Control
	schedule   *schedule.Schedule
	heartbeat  *heartbeat
	monitor    *health.Monitor
	started    time.Time
	firstStart time.Time
	outdated   atomic.Bool // the last reload was refused

	chatsChecked atomic.Bool // Telegram has answered about every chat since the start
}

// newPager wires a pager to a store. All its outside calls go through transport.
// It works while Telegram and GitHub are down.
func newPager(ctx context.Context, cfg *config.Config, db *store.DB, transport http.RoundTripper, log *slog.Logger) (*pager, error) {
	p := &pager{cfg: cfg, log: log, db: db, records: records.New(db, log), started: time.Now()}
	return p, p.wire(ctx, schedule.Transport(transport))
}

func (p *pager) wire(ctx context.Context, transport http.RoundTripper) (err error) {
	cfg := p.cfg
	if p.settings, err = newSettings(cfg, transport); err != nil {
		return err
	}
	if p.monitor, err = p.newMonitor(); err != nil {
		return err
	}
	p.settings.shared.OnCall(noteCalls(p.monitor.GitHub))
	p.telegram = telegram.New(telegram.Config{
		Token: cfg.Telegram.Token.Reveal(), APIURL: cfg.Telegram.APIURL, Rate: cfg.Telegram.Rate,
		HTTP: &http.Client{Transport: transport}, OnCall: noteCalls(p.monitor.Telegram), Logger: p.log,
	})
	if err := p.recall(ctx); err != nil {
		return err
	}
	p.engine = flow.New(p.db, flow.Config{Logger: p.log})
	p.reconciler = show.New(show.Config{
		Records: p.records, Telegram: p.telegram, Policy: p.settings.policy, Log: p.log,
		Layout: show.Layout(cfg.Telegram.Layout), Quiet: cfg.QuietHours.Contains,
	})
	p.catchup, err = p.newCatchup()
	if err != nil {
		return err
	}
	if err := p.catchup.Intake.FollowRepoSettings(); err != nil {
		return err
	}
	if p.control, err = p.newControl(); err != nil {
		return err
	}
	p.actor, err = act.New(act.Config{
		Records: p.records, Intake: p.catchup.Intake, Engine: p.engine, Telegram: p.telegram, Reconciler: p.reconciler,
		Policy: p.settings.policy, Credential: p.settings.credential, SharedMerge: cfg.GitHub.SharedMerge,
		Control: p.control, Status: p.status, Log: p.log,
	})
	p.catchup.Intake.Recheck = p.actor.Recheck
	p.heartbeat = newHeartbeat(cfg.Health.HeartbeatURL, transport)
	p.schedule = p.newSchedule(p.steps())
	return err
}

// run works until ctx ends, and returns once every part has stopped.
func (p *pager) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var parts sync.WaitGroup
	defer parts.Wait()
	defer stop()

	p.rehome() // only now has a new leader been given the rules that were reloaded
	parts.Go(func() { p.reconciler.Run(ctx) })
	parts.Go(func() { p.schedule.Run(ctx) })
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
	return p.engine.Run(ctx)
}

// reload takes new rules and people, or keeps the old ones if the new are wrong.
func (p *pager) reload(cfg *config.Config, err error) {
	if err == nil {
		err = p.settings.reload(cfg)
	}
	p.outdated.Store(err != nil)
	logReload(p.log, cfg, err)
	if err != nil {
		return
	}
	if keys := p.cfg.NeedRestart(cfg); len(keys) > 0 {
		p.log.Warn("Other settings have changed, and need a restart", "keys", strings.Join(keys, ", "))
	}
	p.rehome()
}

func (p *pager) rehome() {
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
