package main

import (
	"context"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/catchup"
)

func (p *pager) newCatchup() (*catchup.Catchup, error) {
	cfg := catchup.Config{
		Records: p.records, Engine: p.engine, GitHub: p.settings.shared, Policy: p.settings.policy,
		Shared: p.settings.sharedLogin, Every: p.cfg.GitHub.Poll.Every, Hooked: p.cfg.GitHub.Poll.Hooked,
		Webhooks: p.cfg.GitHub.WebhookSecret != "", FirstStart: p.firstStart, Log: p.log,
	}
	if p.cfg.PublicURL != "" {
		cfg.HookURL = p.cfg.PublicURL + "/github"
	}
	return catchup.New(cfg)
}

// watchGitHub polls once it knows who is who: a first look that took a mention of
// the owner for anyone's would not be repeated.
func (p *pager) watchGitHub(ctx context.Context) {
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
