package records

import (
	"hash/crc32"
	"math/rand/v2"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// listingChanges is a queue of the items that have changed while they were listed, or have
// left the listing. Package search works through it, so a webhook pays for one small write
// at the end of this table and not for the index of its title's words.
var listingChanges = store.NewTable[bool]("listing changes")

// A ListingChange is a key of that queue: the time, a random number, and the item's id.
// The random number keeps a change apart from one of the same instant that is being removed.
type ListingChange string

// Item returns the item that has changed.
func (c ListingChange) Item() item.ID {
	const timeAndNumber = 16
	return item.ID(c[min(timeAndNumber, len(c)):])
}

func noteListingChange(tx *store.Tx, id item.ID) error {
	return listingChanges.Put(tx, store.TimeKey(time.Now())+store.IntKey(rand.Int64())+string(id), true)
}

// TitleGone gets a value when a queued change withdraws a title, so that its words must
// leave the index without delay.
func (r *Records) TitleGone() <-chan struct{} { return r.titleGone }

func (r *Records) notifyTitleGone() {
	select {
	case r.titleGone <- struct{}{}:
	default: // one is waiting already
	}
}

func (rec *Record) titleSum() uint32 {
	if rec.Thread == nil {
		return 0
	}
	return crc32.ChecksumIEEE([]byte(rec.Thread.Header.Title))
}

// ListingChanges returns up to limit changes, the oldest first.
func (r *Records) ListingChanges(tx *store.Tx, limit int) ([]ListingChange, error) {
	return Keys[ListingChange](asEntries(listingChanges.Range(tx, store.Span{})), limit)
}

// RemoveListingChange takes a change off the queue.
func (r *Records) RemoveListingChange(tx *store.Tx, change ListingChange) error {
	return listingChanges.Delete(tx, string(change))
}

// MarkListedAsChanged queues a change for every listed item. It is for a migration.
func (r *Records) MarkListedAsChanged(tx *store.Tx) error {
	for entry, err := range byListing.Range(tx, store.Span{}) {
		if err != nil {
			return err
		}
		if err := noteListingChange(tx, item.ID(entry.Key)); err != nil {
			return err
		}
	}
	return nil
}
