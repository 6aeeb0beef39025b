package records

import (
	"cmp"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Topic is a forum topic that pager has created.
type Topic struct {
	Chat  int64  `json:"chat"`
	Owner string `json:"owner"` // an item's id, or the name of something that many items share
	ID    int64  `json:"id"`    // zero if there is none
	Name  string `json:"name"`
}

func (t Topic) key() string { return t.Owner + " " + store.IntKey(t.Chat) }

// ownedBy returns the span of an owner's topics in all chats.
func ownedBy(owner string) store.Span { return store.Prefix(owner + " ") }

var (
	topicsByID = store.NewIndex("id", func(t Topic) (string, bool) { return keyInChat(t.Chat, t.ID), true })
	topics     = store.NewTable("topics", topicsByID)
)

// Topic returns an owner's topic in a chat, whose ID is zero if it has none.
func (r *Records) Topic(chat int64, owner string) (Topic, error) {
	none := Topic{Chat: chat, Owner: owner}
	t, err := Read(r, func(tx *store.Tx) (Topic, error) { return Lookup(r, tx, topics, none.key()) })
	return cmp.Or(t, none), err
}

// TopicsOf returns an owner's topics in all chats.
func (r *Records) TopicsOf(owner string) ([]Topic, error) {
	return Read(r, func(tx *store.Tx) ([]Topic, error) { return values(r, topics.Range(tx, ownedBy(owner)), All) })
}

// SetTopic stores a topic, or forgets it if its ID is zero.
func (r *Records) SetTopic(tx *store.Tx, t Topic) error {
	if t.ID == 0 {
		return topics.Delete(tx, t.key())
	}
	return topics.Put(tx, t.key(), t)
}

// TopicOwner returns a topic's owner as an item's id. It is "" for a topic that pager does
// not know, and names no item if the topic is shared.
func (r *Records) TopicOwner(tx *store.Tx, chat, topic int64) (item.ID, error) {
	entry, err := firstEntry(topicsByID.Range(tx, store.Prefix(keyInChat(chat, topic))))
	if err != nil || entry.Key == "" {
		return "", err
	}
	t, err := Lookup(r, tx, topics, entry.Key)
	return item.ID(t.Owner), err
}

// topicOwners returns the owners of a chat's topics as items' ids. Those of shared topics
// name no item.
func topicOwners(tx *store.Tx, chat int64) ([]item.ID, error) {
	keys, err := Keys[string](topicsByID.Range(tx, store.Prefix(store.IntKey(chat))), All)
	if err != nil {
		return nil, err
	}
	var owners []item.ID
	for _, key := range keys {
		owner, _, _ := strings.Cut(key, " ")
		owners = append(owners, item.ID(owner))
	}
	return owners, nil
}

// redrawWithTopic has an item's card rendered again and its topic renamed. An item can have
// a topic and no card, if the card was deleted or could never be sent.
func (r *Records) redrawWithTopic(tx *store.Tx, rec Record) error {
	if rec.Pending != nil || rec.Card.ID != 0 {
		return r.Save(tx, rec, PriorityEdit)
	}
	own, err := values(r, topics.Range(tx, ownedBy(string(rec.ID))), 1)
	if err != nil {
		return err
	}
	hadCard := rec.Card.Nonce != "" // it may then have been in a shared topic
	if len(own) == 0 && !hadCard {
		return r.Save(tx, rec, PriorityEdit)
	}
	// Save would see no card to edit, and leave the topic as it is.
	rec.Pending = &PendingRender{Priority: PriorityCleanup, Since: time.Now()}
	return r.put(tx, rec)
}
