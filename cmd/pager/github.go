package main

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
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

func (p *pager) addGitHubFacts(facts *health.Facts) error {
	way, err := p.catchup.Status()
	facts.Notes = append(facts.Notes, way.Notes...)
	shared := p.settings.shared.Status()
	facts.GitHub = health.GitHubFacts{Refusal: shared.Refusal, Outage: shared.Outage, OutageFor: shared.OutageFor, WatchingNothing: !way.Watching && !way.Searching}
	if !way.Watching && p.cfg.GitHub.WebhookSecret != "" {
		// A new pager has to wait for its first webhook, but not for ever.
		facts.GitHub.WatchingNothing = time.Since(p.firstStart) > time.Hour
		facts.Notes = append(facts.Notes, "no webhook has arrived yet")
	}
	for _, owner := range slices.Sorted(maps.Keys(way.Broken)) {
		facts.GitHub.BrokenHooks = append(facts.GitHub.BrokenHooks, health.BrokenHook{Of: owner, How: way.Broken[owner]})
	}
	facts.Tokens = map[string]health.TokenFacts{}
	for name, client := range p.settings.tokens() {
		status := client.Status()
		facts.Tokens[name] = health.TokenFacts{Expires: status.Expires, Refused: status.Refusal != "", Shared: client == p.settings.shared}
	}
	return err
}
