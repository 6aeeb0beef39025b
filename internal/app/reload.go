package app

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"github.com/pager/pager/internal/config"
)

// Reload takes the rules, the people and the rotation from the result of [config.Load]. After an
// error it keeps the old ones, and health reports that the reload was refused.
func (p *Pager) Reload(cfg *config.Config, err error) {
	if err == nil {
		err = p.settings.reload(cfg)
	}
	p.reloadRefused.Store(err != nil)
	logReload(p.log, cfg, err)
	if err != nil {
		return
	}
	keys := p.Config.NeedRestart(cfg)
	p.needRestart.Store(&keys)
	if len(keys) > 0 {
		p.log.Warn("Other settings have changed, and need a restart", "keys", strings.Join(keys, ", "))
	}
	p.teams.ExpireAll()
	p.followChatSettings()
}

func (p *Pager) followChatSettings() {
	if err := p.onCall.ApplySettings(); err != nil {
		p.log.Error("The rotation could not be stored", "error", err)
	}
	if err := p.follower.ApplySettings(); err != nil {
		p.log.Error("The items of people who are no longer followed could not be deleted", "error", err)
	}
	if err := p.intake.FollowChatSettings(); err != nil {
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

const reloadPath = "/api/reload"

// serveReload does what SIGHUP does, and answers once that is done.
func (p *Pager) serveReload(w http.ResponseWriter, r *http.Request) {
	if p.reloadServer == nil { // as in the demo
		http.NotFound(w, r)
		return
	}
	if err := p.reloadServer(); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
	}
}

// Reload has the running pager reload its settings. If there is none, the error is [ErrNoServer].
func (c Client) Reload(ctx context.Context) error {
	return c.callServer(ctx, http.MethodPost, reloadPath, func(io.Reader) error { return nil })
}
