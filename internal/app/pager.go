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
	"sync"
	"sync/atomic"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/act"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/follow"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/internal/members"
	"github.com/pager/pager/internal/oncall"
	"github.com/pager/pager/internal/outcome"
	"github.com/pager/pager/internal/poll"
	"github.com/pager/pager/internal/search"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/internal/webhook"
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

	settings    *settings
	log         *slog.Logger
	intake      *intake.Intake
	poller      *poll.Poller
	permissions *members.Permissions
	teams       *members.Teams
	follower    *follow.Follower
	webhooks    *webhook.Receiver
	reconciler  *show.Reconciler
	actor       *act.Actor
	control     *control.Control
	onCall      *oncall.Service
	monitor     *health.Monitor
	heartbeat   *health.Heartbeat
	search      *search.Index

	firstStart    time.Time   // when pager first ran on this store
	reloadRefused atomic.Bool // the last reload found the settings wrong
	chatsChecked  atomic.Bool // Telegram has answered about every chat since the start

	needRestart  atomic.Pointer[[]string] // the changed keys that the last good reload could not apply
	reloadServer func() error             // does what SIGHUP does; nil without a [Server]
	strangers    strangers
}

// New wires a pager to a store, which [Migrate] has returned and the caller closes. All
// of the pager's outside calls go through transport. New succeeds while Telegram and
// GitHub are down.
func New(ctx context.Context, cfg *config.Config, db *store.DB, transport http.RoundTripper, log *slog.Logger) (*Pager, error) {
	p := &Pager{
		Config:  cfg,
		DB:      db,
		Records: records.New(db, log),
		Engine:  flow.New(db, flow.Config{Logger: log}),
		log:     log,
	}
	p.search = search.New(p.Records, log)
	transport = schedule.Transport(transport) // counts the calls that the schedule's steps make
	if err := p.wireClients(transport); err != nil {
		return nil, err
	}
	if err := p.loadFirstStart(); err != nil {
		return nil, err
	}
	if err := p.loadLogins(ctx); err != nil {
		return nil, err
	}
	if err := p.wireParts(); err != nil {
		return nil, err
	}
	p.SetSteps(p.Steps())
	return p, nil
}

// wireClients builds the clients of the outside services, and the monitor that follows their calls.
func (p *Pager) wireClients(transport http.RoundTripper) error {
	var err error
	p.settings, err = newSettings(p.Config, transport)
	if err != nil {
		return err
	}
	p.monitor, err = p.newMonitor()
	if err != nil {
		return err
	}
	p.settings.shared.OnCall(recordCalls(p.monitor.GitHub))
	p.Telegram = telegram.New(telegram.Config{
		Token:  p.Config.Telegram.Token.Reveal(),
		APIURL: p.Config.Telegram.APIURL,
		Rate:   p.Config.Telegram.Rate,
		HTTP:   &http.Client{Transport: transport},
		OnCall: recordCalls(p.monitor.Telegram),
		Logger: p.log,
	})
	p.heartbeat = health.NewHeartbeat(p.Config.Health.HeartbeatURL.Reveal(), transport, p.log)
	return nil
}

// wireParts builds the parts that do pager's work, each after those that it calls.
func (p *Pager) wireParts() error {
	cfg := p.Config
	p.reconciler = show.New(show.Config{
		Records:             p.Records,
		Telegram:            p.Telegram,
		Policy:              p.Policy,
		Layout:              show.Layout(cfg.Telegram.Layout),
		InQuietHours:        cfg.QuietHours.Contains,
		InPersonsQuietHours: p.settings.inQuietHoursOf,
		Log:                 p.log,
	})
	if err := p.wireOnCall(); err != nil {
		return err
	}
	if err := p.wireGitHub(); err != nil {
		return err
	}
	if err := p.wireFollower(); err != nil {
		return err
	}
	if err := p.intake.FollowRepoSettings(); err != nil {
		return err
	}
	outcomes, err := outcome.New(outcome.Config{Records: p.Records, Engine: p.Engine, Reconciler: p.reconciler, Policy: p.Policy})
	if err != nil {
		return err
	}
	p.control, err = control.New(control.Config{
		Records:    p.Records,
		Intake:     p.intake,
		Engine:     p.Engine,
		GitHub:     p.settings.shared,
		Reconciler: p.reconciler,
		Policy:     p.Policy,
		Outcomes:   outcomes,
		Health:     p.monitor.Report,
		Repo:       cfg.Control.Repo,
		Secret:     cfg.Control.Secret.Reveal(),
		Language:   cfg.Control.Language,
		Log:        p.log,
	})
	if err != nil {
		return err
	}
	p.actor, err = act.New(act.Config{
		Records:     p.Records,
		Intake:      p.intake,
		Engine:      p.Engine,
		Telegram:    p.Telegram,
		Reconciler:  p.reconciler,
		Policy:      p.Policy,
		Credential:  p.settings.credential,
		SharedMerge: cfg.GitHub.SharedMerge,
		Outcomes:    outcomes,
		Control:     p.control,
		Follower:    p.follower,
		OnCall:      p.onCall,
		Status:      p.status,
		Log:         p.log,
	})
	if err != nil {
		return err
	}
	// These are set last, since the actor also calls the intake and the control repository.
	p.intake.Recheck = p.actor.Recheck
	p.control.PreparePrompt = p.actor.PreparePrompt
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

	p.followChatSettings() // not in New, since a server may reload the rules between the two
	parts.Go(func() { p.reconciler.Run(ctx) })
	parts.Go(func() { p.Schedule.Run(ctx) })
	parts.Go(func() { p.monitor.Run(ctx) })
	parts.Go(func() { p.probeGitHub(ctx) })
	parts.Go(func() { p.poller.WatchAccess(ctx) })
	parts.Go(func() { p.heartbeat.Run(ctx, p.monitor.Report) })
	parts.Go(func() { p.watchChats(ctx) })
	parts.Go(func() { p.permissions.Run(ctx) })
	parts.Go(func() { p.teams.Run(ctx) })
	parts.Go(func() { p.pollGitHub(ctx) })
	parts.Go(func() { p.follower.Run(ctx) })
	parts.Go(func() { p.search.Run(ctx) })
	parts.Go(func() {
		p.receiveUpdates(ctx)
		p.actor.Wait() // for its last answers to presses
	})
	return p.Engine.Run(ctx)
}
