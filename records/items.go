package records

import (
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

var items = store.NewTable("items", itemIndexes()...)

func itemIndexes() []*store.Index[Record] {
	return []*store.Index[Record]{byPending, byFailure, byDue, byListing, byExpiry, byLookupKey, byCard, byNotice, byFold, byRepo}
}

// ErrDamaged is the error of a caller that cannot do without an item whose record
// is [Record.Damaged].
var ErrDamaged = errors.New("the item's record is damaged")

// Get returns an item's record. If there is none, or it is damaged, the record has no ID.
//
// A write that meets a damaged record also raises a Trouble card. It may go on and
// save a new record in the damaged one's place.
func (r *Records) Get(tx *store.Tx, id item.ID) (Record, error) {
	rec, err := items.Get(tx, string(id))
	if errors.Is(err, store.ErrNotFound) {
		return Record{}, nil
	}
	if !r.isDamage(err) {
		return rec, err
	}
	if tx.Writable() != nil {
		return Record{Damaged: true}, nil
	}
	return Record{Damaged: true}, r.quarantine(tx, id)
}

// Load is [Records.Get] for a caller that is in no transaction.
func (r *Records) Load(id item.ID) (Record, error) {
	rec, err := Read(r, func(tx *store.Tx) (Record, error) { return r.Get(tx, id) })
	if err != nil || !rec.Damaged {
		return rec, err
	}
	return rec, r.Update(func(tx *store.Tx) error { return r.quarantine(tx, id) })
}

// quarantine takes a damaged record out of the indexes, so that it holds nothing
// up, and tells the chat, since its item may have needed someone. The record
// itself stays, in case it can be salvaged.
func (r *Records) quarantine(tx *store.Tx, id item.ID) error {
	for _, index := range itemIndexes() {
		sort, err := index.Search(tx, string(id))
		if err == nil {
			err = index.Drop(tx, store.Entry{Sort: sort, Key: string(id)})
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	now := time.Now()
	signal := item.TroubleSignal("", item.RunFailure{Stamp: item.Stamp{At: now.UTC(), Seq: item.SeqRead(now)}, Run: string(id)})
	trouble, err := Lookup(r, tx, items, string(signal.ID()))
	if err != nil || trouble.Trouble != nil && trouble.Trouble.Runs[string(id)].Run != "" {
		return err
	}
	trouble.Item = trouble.Apply(signal, nil)
	return r.Save(tx, trouble, PriorityEdit)
}

// Save stores a changed item, and has its card brought up to date with the given
// priority. If the item needs a new card, it gets that card's priority if that is better.
func (r *Records) Save(tx *store.Tx, rec Record, rank Priority) error {
	if rank == NoRender {
		return r.put(tx, rec)
	}
	now := time.Now()
	rec.Revision++
	rec.derive(now)
	if f := rec.Card.Fold; f != nil && !rec.staysFolded(now) {
		if err := r.addToSummary(tx, *f, -1); err != nil {
			return err
		}
		rec.Card.Fold = nil
	}
	muted, err := r.comesMuted(tx, rec, now)
	if err != nil {
		return err
	}
	rec.markPending(rank, muted, now)
	return r.put(tx, rec)
}

// comesMuted reports whether the item is owed a new card while its repository is muted.
func (r *Records) comesMuted(tx *store.Tx, rec Record, now time.Time) (bool, error) {
	if rec.Repo.ID == 0 || !rec.NeedsCard(now) {
		return false, nil
	}
	repo, err := r.Repo(tx, rec.Repo.ID)
	return repo.MutedUntil.After(now), err
}

// Modify is [Records.Get], change and [Records.Save]. It does nothing if the record
// is missing or damaged.
func (r *Records) Modify(tx *store.Tx, id item.ID, rank Priority, change func(*Record)) error {
	return r.with(tx, id, func(rec Record) error {
		change(&rec)
		return r.Save(tx, rec, rank)
	})
}

// Redraw has an item's card drawn again, though the item has not changed.
func (r *Records) Redraw(tx *store.Tx, id item.ID) error {
	return r.Modify(tx, id, PriorityEdit, func(*Record) {})
}

// MarkRendered notes that the chat shows the item as it was in shown, at the given
// time. The item stops lagging unless it has changed since, or amend reports
// that there is still tidying to do.
func (r *Records) MarkRendered(tx *store.Tx, shown Record, at time.Time, amend func(*Record) (untidy bool)) error {
	return r.with(tx, shown.ID, func(rec Record) error {
		untidy := amend(&rec)
		onlyInSummary := rec.Card.Fold != nil && rec.Card.ID == 0 // Save keeps its count right
		if rec.Revision != shown.Revision || onlyInSummary {
			return r.Save(tx, rec, PriorityEdit)
		}
		rec.derive(at)
		rec.Pending = nil
		if untidy {
			rec.Pending = &PendingRender{Priority: PriorityCleanup, Since: at}
		}
		return r.put(tx, rec)
	})
}

// with calls fn with an item's record, unless it is missing or damaged.
func (r *Records) with(tx *store.Tx, id item.ID, fn func(Record) error) error {
	rec, err := r.Get(tx, id)
	if err != nil || rec.ID == "" {
		return err
	}
	return fn(rec)
}

func (r *Records) put(tx *store.Tx, rec Record) error {
	if rec.Pending != nil && !rec.Pending.LeftToSchedule {
		tx.AfterCommit(r.NotifyPending)
	}
	if !rec.Due.At.IsZero() {
		tx.AfterCommit(r.onWake)
	}
	if err := items.Put(tx, string(rec.ID), rec); err != nil {
		return fmt.Errorf("store item %s: %w", rec.ID, err)
	}
	return nil
}
