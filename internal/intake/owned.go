package intake

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// ApplyAbout is [Intake.Apply] for signals that came from reading an item, or from acting
// on it. If that item has an owner, they change nothing but the owner's own items.
func (in *Intake) ApplyAbout(tx *store.Tx, source item.Source, about item.Item, signals ...item.Signal) error {
	if !about.IsOwned() {
		return in.Apply(tx, source, signals...)
	}
	stored, err := in.Records.Get(tx, about.ID)
	if err != nil || stored.ID == "" { // its owner may have been removed meanwhile
		return err
	}
	var owned []item.Signal
	for _, s := range signals {
		owned = append(owned, s.OwnedBy(stored.Owner))
	}
	return in.Apply(tx, source, owned...)
}

// applyOwned applies a signal that has an owner. It does not store the repository, which
// others must not hear of. Of what reading a thread gives, it keeps only the thread itself.
func (b batch) applyOwned(s item.Signal) error {
	isOwnable := s.Thread != nil || s.Notification != nil
	if !isOwnable || s.LookupKey != "" {
		return nil
	}
	if s.Thread != nil {
		s = s.WithActors(b.policy.Identify)
	}
	return b.applyToItem(s.ID(), s, nil)
}

// RerouteOwned routes a person's items again, as is needed once a sole user has a team.
func (in *Intake) RerouteOwned(tx *store.Tx, person int64) error {
	owned, err := in.Records.Owned(tx, person)
	if err != nil {
		return err
	}
	policy := in.Policy()
	for _, rec := range owned {
		routing := policy.Route(rec.Item, nil)
		if routing.Shared == rec.Routing.Shared && routing.Chat == rec.Routing.Chat {
			continue
		}
		rec.Routing = routing
		if err := in.save(tx, rec); err != nil {
			return err
		}
	}
	return nil
}
