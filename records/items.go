package records

import (
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

var items = store.NewTable("items",
	byPending, byFailure, byDue, byListing, byExpiry, byLookupKey, byCard, byNotice, byFold, byRepo, byTurn, byOwner,
	byAuthor, bySpamPrompt, byBreak, byEscalation, byOwnPull)

// Get returns an item's record. If there is none, or it is damaged, the record has no ID.
//
// In a write, a damaged record also raises a Trouble card. The caller may go on and save
// a new record in the damaged one's place.
func (r *Records) Get(tx *store.Tx, id item.ID) (Record, error) {
	rec, err := items.Get(tx, string(id))
	if errors.Is(err, store.ErrNotFound) {
		return Record{}, nil
	}
	if !r.noteDamage(err) {
		return rec, err
	}
	if readOnly := tx.Writable() != nil; readOnly {
		return Record{Damaged: true}, nil
	}
	return Record{Damaged: true}, r.quarantine(tx, id)
}

// Load is [Records.Get] for a caller that is in no transaction. A damaged record raises
// a Trouble card.
func (r *Records) Load(id item.ID) (Record, error) {
	rec, err := Read(r, func(tx *store.Tx) (Record, error) { return r.Get(tx, id) })
	if err != nil || !rec.Damaged {
		return rec, err
	}
	return rec, r.Update(func(tx *store.Tx) error { return r.quarantine(tx, id) })
}

// Save stores a changed record, and gives it a pending render with the given priority.
// An item that needs a new card gets that card's priority instead, if that goes sooner.
// An item that has no card and needs none gets no pending render.
func (r *Records) Save(tx *store.Tx, rec Record, priority Priority) error {
	if priority == NoRender {
		return r.put(tx, rec)
	}
	now := time.Now()
	rec.Revision++
	rec.derive(now)
	if err := r.unfoldIfChanged(tx, &rec, now); err != nil {
		return err
	}
	if err := r.markPending(tx, &rec, priority, now); err != nil {
		return err
	}
	return r.put(tx, rec)
}

// Modify is [Records.Get], change and [Records.Save]. It does nothing if the record
// is missing or damaged.
func (r *Records) Modify(tx *store.Tx, id item.ID, priority Priority, change func(*Record)) error {
	return r.ifFound(tx, id, func(rec Record) error {
		change(&rec)
		return r.Save(tx, rec, priority)
	})
}

// Redraw has an item's card rendered again, though the item has not changed.
func (r *Records) Redraw(tx *store.Tx, id item.ID) error {
	return r.Modify(tx, id, PriorityEdit, func(*Record) {})
}

// ifFound calls fn with an item's record, unless that is missing or damaged.
func (r *Records) ifFound(tx *store.Tx, id item.ID, fn func(Record) error) error {
	rec, err := r.Get(tx, id)
	if err != nil || rec.ID == "" {
		return err
	}
	return fn(rec)
}

// put stores a record as it is. After the commit it tells those who wait for work.
func (r *Records) put(tx *store.Tx, rec Record) error {
	if err := r.followEscalation(tx, &rec); err != nil {
		return err
	}
	if rec.Pending != nil && !rec.Pending.LeftToSchedule {
		tx.AfterCommit(r.NotifyPending)
	}
	if !rec.Due.At.IsZero() {
		tx.AfterCommit(r.onWake)
	}
	if err := items.Put(tx, string(rec.ID), rec); err != nil {
		return fmt.Errorf("store item %s: %w", rec.ID, err)
	}
	if rec.titleChanged {
		tx.AfterCommit(r.notifyTitleGone)
	}
	if rec.listingChanged {
		return noteListingChange(tx, rec.ID)
	}
	return nil
}
