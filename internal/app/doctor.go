package app

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/doctor"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/telegram"
)

// Examine runs the doctor's checks with the clients that the settings describe. If
// send is set, it also sends a sample card.
func Examine(ctx context.Context, cfg *config.Config, send bool) doctor.Findings {
	transport := NewTransport()
	credentials, err := credentialsOf(ctx, cfg, transport)
	if err != nil {
		return doctor.FromLoadError(err)
	}
	bot := telegram.New(telegram.Config{
		Token:  cfg.Telegram.Token.Reveal(),
		APIURL: cfg.Telegram.APIURL,
		HTTP:   &http.Client{Transport: transport},
	})
	input := doctor.Input{
		Settings:     cfg,
		Telegram:     bot,
		GitHub:       credentials.shared,
		Tokens:       credentials.tokens(),
		Credential:   credentials.credential,
		Running:      RunningReport(ctx, cfg),
		Database:     tryDatabase(ctx, cfg),
		NotInPrivate: notInPrivate(ctx, cfg),
		Send:         send,
		Stored:       storedRepos(ctx, cfg),
	}
	return append(doctor.Check(ctx, input), doctor.WhoCanDoWhat(input)...)
}

// WhoCanDoWhat is the part of [Examine] that says which buttons each person can use.
func WhoCanDoWhat(ctx context.Context, cfg *config.Config) doctor.Findings {
	credentials, err := credentialsOf(ctx, cfg, NewTransport())
	if err != nil {
		return doctor.FromLoadError(err)
	}
	return doctor.WhoCanDoWhat(doctor.Input{Settings: cfg, Credential: credentials.credential})
}

// credentialsOf returns the settings that a pager would have, once it knows whose its token is.
func credentialsOf(ctx context.Context, cfg *config.Config, transport http.RoundTripper) (*settings, error) {
	credentials, err := newSettings(cfg, transport)
	if err == nil && credentials.owner != nil {
		login, _ := credentials.owner.Login(ctx) // doctor's check of the token reports a failure
		credentials.setOwnerLogin(login)
	}
	return credentials, err
}

// storedRepos returns the watched repositories that pager has heard of. It returns none
// if the records cannot be read, as before the first start.
func storedRepos(ctx context.Context, cfg *config.Config) []records.Repo {
	client := Client{Config: cfg, LoadConfig: func() (*config.Config, error) { return cfg, nil }, Log: slog.New(slog.DiscardHandler)}
	if RunningURL(cfg) == "" && !hasPresentFormat(ctx, cfg) {
		return nil // the call would migrate the store, and doctor changes nothing
	}
	var repos []records.Repo
	if err := client.Call(ctx, http.MethodGet, "/api/repos", &repos); err != nil {
		return nil
	}
	return repos
}

func hasPresentFormat(ctx context.Context, cfg *config.Config) bool {
	if cfg.Database == "" {
		if _, err := os.Stat(storePath(cfg)); err != nil {
			return false
		}
	}
	db, err := openUnmigrated(ctx, cfg, postgres.OpenReader)
	if err != nil {
		return false
	}
	defer db.Close()
	format, err := db.Format()
	return err == nil && format == store.Format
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
