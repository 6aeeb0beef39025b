package app

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/records/store"
)

// The names of the values that pager keeps about itself.
const (
	firstStartValue = "first start"
	ownerValue      = "owner"
	appValue        = "app"
)

// ownerWait is how long a first start waits to hear whose the credentials are.
const ownerWait = time.Second

// recall reads what earlier starts have learned, and notes the first.
func (p *Pager) recall(ctx context.Context) error {
	var owner, app string
	err := p.Records.Update(func(tx *store.Tx) error {
		first, err := p.Records.Value(tx, firstStartValue)
		if err != nil {
			return err
		}
		if p.firstStart.UnmarshalText([]byte(first)) != nil {
			p.firstStart = p.started
			err = p.Records.SetValue(tx, firstStartValue, p.started.UTC().Format(time.RFC3339Nano))
		}
		var ownerErr, appErr error
		owner, ownerErr = p.Records.Value(tx, ownerValue)
		app, appErr = p.Records.Value(tx, appValue)
		return errors.Join(err, ownerErr, appErr)
	})
	p.settings.setOwner(owner)
	if p.settings.setAppLogin(app); err != nil || p.settings.acquainted() && p.settings.owners == p.settings.shared {
		return err
	}
	// Until the owner is known, a mention of them would be taken for anyone's.
	// If GitHub is slow, it is asked again later.
	ctx, cancel := context.WithTimeout(ctx, ownerWait)
	defer cancel()
	if err := p.meet(ctx); err != nil {
		p.log.Info("GitHub has not said whose the credentials are", "error", err)
	}
	return nil
}

// meet asks GitHub whose the configured credentials are.
func (p *Pager) meet(ctx context.Context) error {
	if p.settings.shared.IsApp() {
		login, err := p.settings.shared.BotLogin(ctx)
		if err != nil {
			return err
		}
		p.settings.setAppLogin(login)
		if err := p.remember(appValue, login); err != nil || p.settings.owners == nil {
			return err
		}
	}
	login, err := p.settings.owners.Login(ctx)
	if err != nil {
		return err
	}
	return p.learnOwner(login)
}

func (p *Pager) learnOwner(login string) error {
	p.settings.setOwner(login)
	return p.remember(ownerValue, login)
}

func (p *Pager) remember(name, value string) error {
	return p.Records.Update(func(tx *store.Tx) error {
		if known, err := p.Records.Value(tx, name); err != nil || known == value {
			return err
		}
		return p.Records.SetValue(tx, name, value)
	})
}
