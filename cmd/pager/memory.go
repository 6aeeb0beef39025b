package main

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
	probeValue      = "probe"
)

// ownerWait is how long a first start waits to hear who owns the token.
const ownerWait = time.Second

// recall reads what earlier starts have learned, and notes the first.
func (p *pager) recall(ctx context.Context) error {
	var owner string
	err := p.records.Update(func(tx *store.Tx) error {
		first, err := p.records.Value(tx, firstStartValue)
		if err != nil {
			return err
		}
		if p.firstStart.UnmarshalText([]byte(first)) != nil {
			p.firstStart = p.started
			err = p.records.SetValue(tx, firstStartValue, p.started.UTC().Format(time.RFC3339Nano))
		}
		var ownerErr error
		owner, ownerErr = p.records.Value(tx, ownerValue)
		return errors.Join(err, ownerErr)
	})
	if p.settings.setOwner(owner); err != nil || owner != "" {
		return err
	}
	// Until the owner is known, a mention of them would be taken for anyone's.
	// If GitHub is slow, the schedule finds out.
	ctx, cancel := context.WithTimeout(ctx, ownerWait)
	defer cancel()
	if login, err := p.settings.shared.Login(ctx); err == nil {
		return p.learnOwner(login)
	}
	return nil
}

func (p *pager) learnOwner(login string) error {
	p.settings.setOwner(login)
	return p.records.Update(func(tx *store.Tx) error {
		if known, err := p.records.Value(tx, ownerValue); err != nil || known == login {
			return err
		}
		return p.records.SetValue(tx, ownerValue, login)
	})
}

// writeError returns why the store cannot write. After a failure it tries again,
// since nothing else may write while pager is taken to be unready.
func (p *pager) writeError() error {
	if p.records.WriteError() == nil {
		return nil
	}
	return p.records.Update(func(tx *store.Tx) error { return p.records.SetValue(tx, probeValue, time.Now().String()) })
}
