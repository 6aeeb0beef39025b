package records

import (
	"errors"
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Fold is an item's place in a storm's summary.
type Fold struct {
	Chat int64     `json:"chat,omitempty"`
	Repo string    `json:"repo"`
	Kind item.Kind `json:"kind"`
}

func (f Fold) pile(count int) item.Pile { return item.Pile{Repo: f.Repo, Kind: f.Kind, Count: count} }

var byFold = store.NewIndex("fold", func(rec Record) (string, bool) {
	f := rec.Card.Fold
	if f == nil {
		return "", false
	}
	return store.IntKey(f.Chat) + f.pile(0).Key() + store.TimeKey(rec.Listing.Since), true
})

// Fold moves an item that waits for its first card into its chat's summary.
func (r *Records) Fold(tx *store.Tx, id item.ID) error {
	return r.with(tx, id, func(rec Record) error {
		if rec.Lag == nil || rec.Lag.Rank != RankNew || rec.Listing == nil {
			return nil
		}
		rec.Lag, rec.Card.Fold = nil, &Fold{Chat: rec.Verdict.Chat, Repo: rec.Where(), Kind: rec.Kind}
		rec.Note(time.Now(), "too much came at once, so it waits in the summary")
		return errors.Join(r.put(tx, rec), r.pile(tx, *rec.Card.Fold, 1))
	})
}

// Unfold asks for the cards of the oldest few items in one of a storm's piles.
func (r *Records) Unfold(tx *store.Tx, storm item.Storm, pile string, few int) error {
	ids, err := keys[item.ID](byFold.Range(tx, store.Prefix(store.IntKey(storm.Chat)+pile)), few)
	for _, id := range ids {
		err = errors.Join(err, r.Want(tx, id))
	}
	if i := slices.IndexFunc(storm.Piles, func(p item.Pile) bool { return p.Key() == pile }); len(ids) == 0 && i >= 0 {
		p := storm.Piles[i] // all that is left of it is the count of damaged records
		err = errors.Join(err, r.pile(tx, Fold{storm.Chat, p.Repo, p.Kind}, -p.Count))
	}
	return err
}

// Want asks for a new card for an open item, at the bottom of the chat.
func (r *Records) Want(tx *store.Tx, id item.ID) error {
	return r.Change(tx, id, RankPressed, func(rec *Record) { rec.Card.Wanted = rec.Status(time.Now()) == item.StatusOpen })
}

// pile changes a count in a chat's summary.
func (r *Records) pile(tx *store.Tx, f Fold, change int) error {
	fresh := item.NewStorm(f.Chat)
	summary, err := lookup(r, tx, items, string(fresh.ID))
	if err != nil {
		return err
	}
	if summary.ID == "" {
		summary.Item = fresh
	}
	summary.Storm = summary.Storm.Add(f.pile(change), time.Now().UTC())
	return r.Save(tx, summary, RankEdit)
}
