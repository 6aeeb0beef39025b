package records

import (
	"cmp"
	"errors"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Topic is one that pager made.
type Topic struct {
	Chat  int64  `json:"chat"`
	Owner string `json:"owner"` // an item's id, or something that many items share
	ID    int64  `json:"id"`    // zero if there is none
	Name  string `json:"name"`
}

func (t Topic) key() string { return t.Owner + " " + store.IntKey(t.Chat) }

var (
	topicsByID = store.NewIndex("id", func(t Topic) (string, bool) { return place(t.Chat, t.ID), true })
	topics     = store.NewTable("topics", topicsByID)
	chats      = store.NewTable[int64]("chats")
)

// Topic returns an owner's topic in a chat, whose ID is zero if it has none.
func (r *Records) Topic(chat int64, owner string) (Topic, error) {
	none := Topic{Chat: chat, Owner: owner}
	t, err := Read(r, func(tx *store.Tx) (Topic, error) { return Lookup(r, tx, topics, none.key()) })
	return cmp.Or(t, none), err
}

// TopicsOf returns an owner's topics in all chats.
func (r *Records) TopicsOf(owner string) ([]Topic, error) {
	return Read(r, func(tx *store.Tx) ([]Topic, error) {
		return values(r, topics.Range(tx, store.Prefix(owner+" ")), All)
	})
}

// SetTopic stores a topic, or forgets it if its ID is zero.
func (r *Records) SetTopic(tx *store.Tx, t Topic) error {
	if t.ID == 0 {
		return topics.Delete(tx, t.key())
	}
	return topics.Put(tx, t.key(), t)
}

// TopicOwner returns the owner of a topic as an item's id, which may name no item.
func (r *Records) TopicOwner(tx *store.Tx, chat, topic int64) (item.ID, error) {
	for entry, err := range topicsByID.Range(tx, store.Prefix(place(chat, topic))) {
		if err != nil {
			return "", err
		}
		t, err := Lookup(r, tx, topics, entry.Key)
		return item.ID(t.Owner), err
	}
	return "", nil
}

// topicOwners returns the owners of a chat's topics as items' ids, which may name no item.
func topicOwners(tx *store.Tx, chat int64) (owners []item.ID, err error) {
	keys, err := Keys[string](topicsByID.Range(tx, store.Prefix(store.IntKey(chat))), All)
	for _, key := range keys {
		owner, _, _ := strings.Cut(key, " ")
		owners = append(owners, item.ID(owner))
	}
	return owners, err
}

// MoveChat notes that a group has become a supergroup, which has a new id
// and none of the old messages. Each item with a card there is to be shown again.
func (r *Records) MoveChat(tx *store.Tx, from, to int64) error {
	ids, err := Keys[item.ID](byCard.Range(tx, store.Prefix(store.IntKey(from))), All)
	for _, id := range ids {
		err = errors.Join(err, r.Redraw(tx, id))
	}
	return errors.Join(err, chats.Put(tx, store.IntKey(from), to))
}

// CurrentChat returns the id that a chat has now.
func (r *Records) CurrentChat(tx *store.Tx, id int64) (int64, error) {
	moved, err := Lookup(r, tx, chats, store.IntKey(id))
	return cmp.Or(moved, id), err
}

// ConfiguredChat returns the chat of the policy that a chat in Telegram is, as verdicts
// name it, and whether it is one at all.
func (r *Records) ConfiguredChat(tx *store.Tx, policy item.Policy, chat int64) (route int64, known bool, err error) {
	for _, set := range policy.Chats() {
		now, err := r.CurrentChat(tx, set)
		if err != nil {
			return 0, false, err
		}
		if chat == set || chat == now {
			if set == policy.Chat {
				return 0, true, nil
			}
			return set, true, nil
		}
	}
	return 0, false, nil
}
