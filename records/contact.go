package records

import (
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Contact is what pager knows of a person's private chat. That chat's id is the person's own.
type Contact struct {
	// Reachable is set once the person has written to the bot, which cannot write first.
	// It is cleared when they block the bot, or when Telegram refuses their chat.
	Reachable bool `json:"reachable,omitempty"`
	// Notices has the times of their last few private notices that were not urgent, the oldest first.
	Notices []time.Time `json:"notices,omitempty"`
	List    NoticeList  `json:"list,omitzero"`
}

// CountNotice notes a private notice that is not urgent.
func (c *Contact) CountNotice(at time.Time) {
	c.Notices = append(c.Notices, at)
	c.Notices = c.Notices[max(0, len(c.Notices)-noticesBeforeList):]
}

// A NoticeList is one message that stands for several private notices. It takes further
// items for a [SoundGap], by edits that make no sound.
type NoticeList struct {
	Message int64     `json:"message"` // zero until it is sent
	Began   time.Time `json:"began"`
	Sounded bool      `json:"sounded,omitempty"`
	Items   []item.ID `json:"items"`
	More    int       `json:"more,omitempty"` // how many more there were than it names
}

// namedInList is how many items a [NoticeList] names.
const namedInList = 15

func (l NoticeList) isOpen(now time.Time) bool { return now.Sub(l.Began) < SoundGap }

// With returns the list with one more item. It is a new list if this one takes no more,
// or came silently and the item must sound.
func (l NoticeList) With(id item.ID, sounds bool, now time.Time) NoticeList {
	if !l.isOpen(now) || sounds && !l.Sounded {
		l = NoticeList{Began: now, Sounded: sounds}
	}
	if slices.Contains(l.Items, id) {
		return l
	}
	if len(l.Items) == namedInList {
		l.More++
	} else {
		l.Items = append(slices.Clone(l.Items), id)
	}
	return l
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
// have waited for their private chat get a pending render, and so do the cards that are there.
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
	withCards, err := Keys[item.ID](byCard.Range(tx, cardsIn(person)), All)
	if err != nil {
		return err
	}
	for _, id := range slices.Concat(waiting, withCards) {
		if err := r.Redraw(tx, id); err != nil {
			return err
		}
	}
	return nil
}
