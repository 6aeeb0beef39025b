package app

import (
	"context"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/catchup"
)

func (p *Pager) newCatchup() (*catchup.Catchup, error) {
	cfg := catchup.Config{
		Records: p.Records, Engine: p.Engine, GitHub: p.settings.shared, Policy: p.settings.policy,
		Shared: p.settings.sharedLogin, Every: p.Config.GitHub.Poll.Every, Hooked: p.Config.GitHub.Poll.Hooked,
		Webhooks: p.Config.GitHub.WebhookSecret != "", FirstStart: p.firstStart, Log: p.log,
	}
	if p.Config.PublicURL != "" {
		cfg.HookURL = p.Config.PublicURL + "/github"
	}
	return catchup.New(cfg)
}

// watchGitHub polls once it knows who is who: a first look that took a mention of
// the owner for anyone's would not be repeated.
func (p *Pager) watchGitHub(ctx context.Context) {
	for !p.settings.acquainted() {
		if err := p.meet(ctx); err == nil || github.Refusal(err) != nil {
			break
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Minute):
		}
	}
	p.catchup.Poll(ctx)
}
