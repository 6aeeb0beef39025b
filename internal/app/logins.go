package app

import (
	"context"
	"time"
)

// loginWait is how long a start waits for GitHub to say whose the credentials are.
const loginWait = time.Second

// loadLogins reads the logins that earlier starts have learned, and asks GitHub if they
// may be out of date. Until the owner's is known, a mention of the owner would be taken
// for a mention of anyone.
func (p *Pager) loadLogins(ctx context.Context) error {
	ownerLogin, err := p.value(ownerValue)
	if err != nil {
		return err
	}
	appLogin, err := p.value(appValue)
	if err != nil {
		return err
	}
	p.settings.setOwnerLogin(ownerLogin)
	p.settings.setAppLogin(appLogin)
	hasOneToken := p.settings.owner == p.settings.shared
	if hasOneToken && p.settings.knowsLogins() {
		return nil // the schedule's check of that token keeps its login up to date
	}
	ctx, cancel := context.WithTimeout(ctx, loginWait)
	defer cancel()
	if err := p.fetchLogins(ctx); err != nil {
		p.log.Info("GitHub has not said whose the credentials are", "error", err) // pollGitHub asks again
	}
	return nil
}

// fetchLogins asks GitHub whose the configured credentials are, and stores the answers.
func (p *Pager) fetchLogins(ctx context.Context) error {
	if p.settings.shared.IsApp() {
		login, err := p.settings.shared.BotLogin(ctx)
		if err != nil {
			return err
		}
		p.settings.setAppLogin(login)
		if err := p.setValue(appValue, login); err != nil {
			return err
		}
	}
	if p.settings.owner == nil {
		return nil
	}
	login, err := p.settings.owner.Login(ctx)
	if err != nil {
		return err
	}
	return p.saveOwnerLogin(login)
}

func (p *Pager) saveOwnerLogin(login string) error {
	p.settings.setOwnerLogin(login)
	return p.setValue(ownerValue, login)
}
