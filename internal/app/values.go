package app

import (
	"time"

	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// The names of the values that pager stores about itself.
const (
	firstStartValue = "first start"
	ownerValue      = "owner" // the login behind the owner's token
	appValue        = "app"   // the App's login
	// webhookValue is the URL that pager last gave Telegram. By it pager knows its own
	// webhook after public_url has changed or gone.
	webhookValue = "telegram webhook"
)

// value returns a stored value, or "" if there is none.
func (p *Pager) value(name string) (string, error) {
	return records.Read(p.Records, func(tx *store.Tx) (string, error) { return p.Records.Value(tx, name) })
}

// setValue writes to the disk only if the value has changed.
func (p *Pager) setValue(name, value string) error {
	return p.Records.Update(func(tx *store.Tx) error {
		stored, err := p.Records.Value(tx, name)
		if err != nil || stored == value {
			return err
		}
		return p.Records.SetValue(tx, name, value)
	})
}

// loadFirstStart reads when pager first started, and stores the present time if it never has.
func (p *Pager) loadFirstStart() error {
	stored, err := p.value(firstStartValue)
	if err != nil {
		return err
	}
	p.firstStart, err = time.Parse(time.RFC3339Nano, stored)
	if err == nil {
		return nil
	}
	p.firstStart = time.Now()
	return p.setValue(firstStartValue, p.firstStart.UTC().Format(time.RFC3339Nano))
}
