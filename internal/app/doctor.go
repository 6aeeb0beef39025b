package app

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/doctor"
	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/telegram"
)

// Examine runs the doctor's checks with the clients that the settings describe. If
// send is set, it also sends a sample card.
func Examine(ctx context.Context, cfg *config.Config, send bool) doctor.Findings {
	transport := NewTransport()
	credentials, err := newSettings(cfg, transport)
	if err != nil {
		return doctor.FromLoadError(err)
	}
	bot := telegram.New(telegram.Config{
		Token:  cfg.Telegram.Token.Reveal(),
		APIURL: cfg.Telegram.APIURL,
		HTTP:   &http.Client{Transport: transport},
	})
	return doctor.Check(ctx, doctor.Input{
		Settings:   cfg,
		Telegram:   bot,
		GitHub:     credentials.shared,
		Tokens:     credentials.tokens(),
		Credential: credentials.credential,
		Running:    RunningReport(ctx, cfg),
		Database:   tryDatabase(ctx, cfg),
		Send:       send,
	})
}

// tryDatabase connects as a reader, which disturbs no leader.
func tryDatabase(ctx context.Context, cfg *config.Config) error {
	if cfg.Database == "" {
		return nil
	}
	backend, err := postgres.OpenReader(ctx, cfg.Database.Reveal())
	switch {
	case errors.Is(err, postgres.ErrNoTables): // the first start makes them
		return nil
	case err != nil:
		return err
	}
	return backend.Close()
}

// RunningReport returns the health of the pager that runs on this data folder,
// or nil if none answers.
func RunningReport(ctx context.Context, cfg *config.Config) *health.Report {
	url := RunningURL(cfg)
	if url == "" || cfg.PrepareData() != nil {
		return nil
	}
	client := &http.Client{Transport: localTransport(), Timeout: 10 * time.Second}
	report, err := health.Fetch(ctx, client, url, cfg.Health.Token.Reveal())
	if errors.Is(err, health.ErrWrongToken) {
		const note = "its health.token is not this one, so it tells nothing; give doctor the settings that pager has"
		return &health.Report{Notes: []string{note}}
	}
	if err != nil {
		return nil
	}
	return &report
}
