package app

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/oncall"
)

func (p *Pager) wireOnCall() (err error) {
	p.onCall, err = oncall.New(oncall.Config{
		Records:        p.Records,
		Engine:         p.Engine,
		Reconciler:     p.reconciler,
		Policy:         p.Policy,
		ZoneOf:         p.settings.timezoneOf,
		InQuietHoursOf: p.settings.inQuietHoursOf,
		Log:            p.log,
	})
	return err
}

// notInPrivate returns those in the rotation who are not known to have started the bot.
// Before pager has first run, that is all of them.
func notInPrivate(ctx context.Context, cfg *config.Config) []string {
	if len(cfg.OnCall.People) == 0 {
		return nil
	}
	loaded := func() (*config.Config, error) { return cfg, nil }
	client := Client{Config: cfg, LoadConfig: loaded, Log: slog.New(slog.DiscardHandler)}
	var status oncall.Status
	if err := client.Call(ctx, http.MethodGet, "/api/oncall", &status); err != nil {
		return cfg.OnCall.People
	}
	return status.NotInPrivate
}
