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
		rec.Note(time.Now(), "it came with many others, and waits in the summary")
		return errors.Join(r.put(tx, rec), r.pile(tx, *rec.Card.Fold, 1))
	})
}

// Piled returns the oldest few items in one of a storm's piles.
func (r *Records) Piled(tx *store.Tx, storm item.Storm, pile string, few int) ([]item.ID, error) {
	ids, err := keys[item.ID](byFold.Range(tx, store.Prefix(store.IntKey(storm.Chat)+pile)), few)
	if i := slices.IndexFunc(storm.Piles, func(p item.Pile) bool { return p.Key() == pile }); len(ids) == 0 && i >= 0 {
		p := storm.Piles[i] // all that is left of it is the count of damaged records
		err = errors.Join(err, r.pile(tx, Fold{storm.Chat, p.Repo, p.Kind}, -p.Count))
	}
	return ids, err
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
