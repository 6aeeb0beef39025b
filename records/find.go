package records

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// This file finds an item for a caller that does not know its id.

var (
	byLookupKey = store.NewIndex("anchor", func(rec Record) (string, bool) {
		key := rec.LookupKey()
		return key, key != ""
	})
	byCard = store.NewIndex("card", func(rec Record) (string, bool) {
		return keyInChat(rec.Card.Chat, rec.Card.ID), rec.Card.ID != 0
	})
	byNotice = store.NewIndex("notice", func(rec Record) (string, bool) {
		return keyInChat(rec.Card.Chat, rec.Card.Notice), rec.Card.Notice != 0
	})
)

// FindByLookupKey returns the items that have an [item.Subject.LookupKey].
func (r *Records) FindByLookupKey(tx *store.Tx, key string) ([]item.ID, error) {
	return Keys[item.ID](byLookupKey.Range(tx, store.Prefix(key)), All)
}

// ItemOfMessage returns the item that has a message as its card or its last notice, or "".
func (r *Records) ItemOfMessage(tx *store.Tx, chat, message int64) (item.ID, error) {
	span := store.Prefix(keyInChat(chat, message))
	entry, err := firstEntry(byCard.Range(tx, span))
	if err == nil && entry.Key == "" {
		entry, err = firstEntry(byNotice.Range(tx, span))
	}
	return item.ID(entry.Key), err
}
