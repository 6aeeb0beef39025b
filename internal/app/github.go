package app

import (
	"context"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/internal/catchup"
)

func (p *Pager) newCatchup() (*catchup.Catchup, error) {
	cfg := catchup.Config{
		Records: p.Records, Engine: p.Engine, GitHub: p.settings.shared, Policy: p.Policy,
		Shared: p.settings.sharedLogin, Every: p.Config.GitHub.Poll.Every, Hooked: p.Config.GitHub.Poll.Hooked,
		Webhooks: p.Config.GitHub.WebhookSecret != "", FirstStart: p.firstStart, Log: p.log,
	}
	if p.Config.PublicURL != "" {
		cfg.HookURL = p.Config.PublicURL + "/github"
	}
	return catchup.New(cfg)
}

// pollGitHub polls until ctx ends. It first waits to know the logins, because a poll that
// took a mention of the owner for a mention of anyone would not be repeated.
func (p *Pager) pollGitHub(ctx context.Context) {
	for !p.settings.knowsLogins() {
		err := p.fetchLogins(ctx)
		if err == nil || github.Refusal(err) != nil { // after a refusal, asking again would not help
			break
		}
		if backoff.Sleep(ctx, time.Minute) != nil {
			return
		}
	}
	p.catchup.Poll(ctx)
}
