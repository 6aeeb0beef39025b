package app

import (
	"log/slog"
	"strings"

	"github.com/pager/pager/internal/config"
)

// Reload takes the rules and the people from the result of [config.Load]. After an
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
	if keys := p.Config.NeedRestart(cfg); len(keys) > 0 {
		p.log.Warn("Other settings have changed, and need a restart", "keys", strings.Join(keys, ", "))
	}
	p.teams.ExpireAll()
	p.followChatSettings()
}

func (p *Pager) followChatSettings() {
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
