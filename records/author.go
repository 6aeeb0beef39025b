package records

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// byAuthor has the listed issues and pull requests of outsiders, for Spam.
var byAuthor = store.NewIndex("author", func(rec Record) (string, bool) {
	if rec.Listing == nil || rec.IsOwned() || rec.OutsideAuthor() == "" {
		return "", false
	}
	return authorKey(rec.Item), true
})

// authorKey ends in a space, so that one login is never the prefix of another.
func authorKey(it item.Item) string { return store.IntKey(it.Routing.Chat) + it.OutsideAuthor() + " " }

// maxBySameAuthor is more than one press of Spam can cover.
const maxBySameAuthor = 100

// BySameAuthor returns the listed items that an item's outside author has opened, as far
// as they go to the same chat. An item that has an owner has none.
func (r *Records) BySameAuthor(tx *store.Tx, it item.Item) ([]item.Item, error) {
	if it.IsOwned() {
		return nil, nil
	}
	ids, err := Keys[item.ID](byAuthor.Range(tx, store.Prefix(authorKey(it))), maxBySameAuthor)
	if err != nil {
		return nil, err
	}
	recs, err := r.getAll(tx, ids)
	if err != nil {
		return nil, err
	}
	var found []item.Item
	for _, rec := range recs {
		found = append(found, rec.Item)
	}
	return found, nil
}
