package records

import (
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Listing is an item's place in the inbox and the dashboard. An item is listed while
// it is open, or snoozed with Later.
type Listing struct {
	Urgent bool      `json:"urgent,omitempty"`
	Since  time.Time `json:"since"`          // when it became listed
	Until  time.Time `json:"until,omitzero"` // when its Later ends; zero if it is open
	// People has the sorted logins of those whose turn it is. It is empty if it is anyone's.
	People []string `json:"people,omitempty"`
	// TitleSum is a checksum of a thread's title, by which an edit of it is noticed.
	TitleSum uint32 `json:"title_sum,omitempty"`
}

// The sections of a chat's listing, in order.
const (
	sectionUrgent = "0" // by Since
	sectionOpen   = "1" // by Since
	sectionLater  = "2" // by Until
)

var byListing = store.NewIndex("listing", func(rec Record) (string, bool) {
	if rec.Listing == nil || rec.Kind == item.KindStorm { // a summary's items are listed themselves
		return "", false
	}
	return store.IntKey(rec.Routing.Chat) + rec.Listing.key(), true
})

func (l Listing) key() string {
	switch {
	case !l.Until.IsZero():
		return sectionLater + store.TimeKey(l.Until)
	case l.Urgent:
		return sectionUrgent + store.TimeKey(l.Since)
	default:
		return sectionOpen + store.TimeKey(l.Since)
	}
}

// ListedAsWaitingSince is [item.Item.WaitingSince] for a listed item. Where the facts do not
// tell, it is when the item became listed.
func (rec *Record) ListedAsWaitingSince(now time.Time) time.Time {
	if since := rec.WaitingSince(now); !since.IsZero() {
		return since
	}
	return rec.Listing.Since
}

// endOfOpen returns the key at which a chat's open items end. That is inside the last
// section: an item whose Later has ended is open, though it has not been saved since.
func endOfOpen() string { return sectionLater + keyAfter(time.Now()) }

// readAtOnce keeps each snapshot short, since a file that must grow waits for its readers.
const readAtOnce = 500

// EachListed calls fn with every listed item, chat by chat. It reads a few at a time, so
// an item may have changed by its turn.
func (r *Records) EachListed(fn func(Record)) error {
	ids, err := r.loadIDs(byListing, store.Span{})
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(ids, readAtOnce) {
		recs, err := Read(r, func(tx *store.Tx) ([]Record, error) { return r.getAll(tx, batch) })
		if err != nil {
			return err
		}
		for _, rec := range recs {
			if rec.Listing != nil {
				fn(rec)
			}
		}
	}
	return nil
}

// UpdateListed calls change, inside a write, with every listed item.
func (r *Records) UpdateListed(change func(*store.Tx, Record) error) error {
	ids, err := r.loadIDs(byListing, store.Span{})
	if err != nil {
		return err
	}
	return r.updateEach(ids, change)
}
