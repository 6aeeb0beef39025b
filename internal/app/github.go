package app

import (
	"context"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/internal/members"
	"github.com/pager/pager/internal/poll"
	"github.com/pager/pager/internal/webhook"
)

// wireGitHub builds the intake, and the parts that bring it news from GitHub.
func (p *Pager) wireGitHub() error {
	cfg := p.Config.GitHub
	acceptsWebhooks := cfg.WebhookSecret != ""
	periodWithWebhooks := cfg.Poll.Every
	if acceptsWebhooks {
		periodWithWebhooks = cfg.Poll.Hooked
	}
	var repoHookURL string
	if p.Config.PublicURL != "" && !p.settings.shared.IsApp() { // an App has one hook for all its repositories
		repoHookURL = p.Config.PublicURL + "/github"
	}

	p.intake = &intake.Intake{Records: p.Records, Policy: p.Policy, SharedLogin: p.settings.sharedLogin}
	p.permissions = &members.Permissions{Records: p.Records, Intake: p.intake, GitHub: p.settings.shared, Log: p.log}
	var err error
	p.teams, err = members.NewTeams(members.TeamsConfig{
		Records:    p.Records,
		GitHub:     p.settings.shared,
		Policy:     p.Policy,
		Credential: p.settings.credential,
		OnChange:   p.settings.setRoster,
		Log:        p.log,
	})
	if err != nil {
		return err
	}
	p.poller, err = poll.New(poll.Config{
		Records:            p.Records,
		Intake:             p.intake,
		Engine:             p.Engine,
		GitHub:             p.settings.shared,
		Policy:             p.Policy,
		OwnToken:           p.settings.ownToken,
		Log:                p.log,
		BeforeWatching:     p.teams.Await,
		Period:             cfg.Poll.Every,
		PeriodWithWebhooks: periodWithWebhooks,
		AlwaysListRepos:    repoHookURL != "",
		FirstStart:         p.firstStart,
	})
	if err != nil {
		return err
	}
	p.intake.RequestDetails = p.poller.RequestDetails
	p.intake.RequestEvidence = p.poller.RequestEvidence
	p.intake.RequestUpdateChecks = p.poller.RequestUpdateChecks
	p.webhooks, err = webhook.New(webhook.Config{
		Records:     p.Records,
		Intake:      p.intake,
		Engine:      p.Engine,
		GitHub:      p.settings.shared,
		Policy:      p.Policy,
		Repos:       p.poller,
		Teams:       p.teams,
		Enabled:     acceptsWebhooks,
		RepoHookURL: repoHookURL,
		FirstStart:  p.firstStart,
	})
	return err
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
	p.poller.Run(ctx)
}
