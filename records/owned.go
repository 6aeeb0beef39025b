package records

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// An item that has an [item.Owner] is reached through its owner. Its repository is not stored
// by itself, and does not list it, so nothing that goes by repository can find it.

var byOwner = store.NewIndex("owner", func(rec Record) (string, bool) {
	return store.IntKey(rec.Owner.Telegram), rec.IsOwned()
})

// Owned returns the items of a person, given by Telegram id, the settled ones too.
func (r *Records) Owned(tx *store.Tx, person int64) ([]Record, error) {
	ids, err := Keys[item.ID](byOwner.Range(tx, store.Prefix(store.IntKey(person))), All)
	if err != nil {
		return nil, err
	}
	return r.getAll(tx, ids)
}

// DeleteOwned deletes those of a person's items that match. Their cards stay in the chat.
func (r *Records) DeleteOwned(tx *store.Tx, person int64, match func(item.Item) bool) error {
	owned, err := r.Owned(tx, person)
	if err != nil {
		return err
	}
	var doomed []item.ID
	for _, rec := range owned {
		if !match(rec.Item) {
			continue
		}
		doomed = append(doomed, rec.ID)
		if fold := rec.Card.Fold; fold != nil {
			if err := r.addToSummary(tx, *fold, -1); err != nil {
				return err
			}
		}
	}
	if len(doomed) > 0 {
		tx.AfterCommit(r.notifyTitleGone)
	}
	for _, id := range doomed { // only now, since the person's own summary may be among them
		if err := removeItem(tx, string(id)); err != nil {
			return err
		}
	}
	return nil
}
