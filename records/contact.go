package records

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Contact is what pager knows of a person's private chat. That chat's id is the person's own.
type Contact struct {
	// Reachable is set once the person has written to the bot, which cannot write first.
	// It is cleared when they block the bot, or when Telegram refuses their chat.
	Reachable bool `json:"reachable,omitempty"`
}

var contacts = store.NewTable[Contact]("contacts")

// Contact returns what is known of the private chat of a person, given by Telegram id.
func (r *Records) Contact(tx *store.Tx, person int64) (Contact, error) {
	return Lookup(r, tx, contacts, store.IntKey(person))
}

// ChangeContact stores what change makes of a person's contact.
func (r *Records) ChangeContact(tx *store.Tx, person int64, change func(*Contact)) error {
	contact, err := r.Contact(tx, person)
	if err != nil {
		return err
	}
	change(&contact)
	return contacts.Put(tx, store.IntKey(person), contact)
}

// SetReachable notes whether the bot can write to a person. Once it can, the items that
// have waited for their private chat get a pending render.
func (r *Records) SetReachable(tx *store.Tx, person int64, reachable bool) error {
	contact, err := r.Contact(tx, person)
	if err != nil || contact.Reachable == reachable {
		return err
	}
	err = r.ChangeContact(tx, person, func(c *Contact) { c.Reachable = reachable })
	if err != nil || !reachable {
		return err
	}
	waiting, err := Keys[item.ID](byListing.Range(tx, store.Prefix(store.IntKey(person))), All)
	if err != nil {
		return err
	}
	for _, id := range waiting {
		if err := r.Redraw(tx, id); err != nil {
			return err
		}
	}
	return nil
}
