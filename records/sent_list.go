package records

import (
	"iter"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A SentList is a message that names several items: a page, a digest or the notice of a
// handoff. It is remembered so that it can be deleted if its chat may no longer see them.
type SentList struct {
	Message Message   `json:"message"`
	Sent    time.Time `json:"sent"`
	Digest  string    `json:"digest,omitempty"` // of what it shows
	// Confidential is set if it names something that a public chat may not see.
	Confidential bool    `json:"confidential,omitempty"`
	Repos        []int64 `json:"repos,omitempty"` // those that it names
	Page         *Page   `json:"page,omitempty"`
}

// A Page is a message that asks someone to answer for some urgent items.
type Page struct {
	To    item.Addressee `json:"to"`
	Items []item.ID      `json:"items"` // an edit only adds to these
	// Updated is when it last took a step's item. It does not stand for later escalations.
	Updated time.Time `json:"updated"`
}

// Awaits reports whether the page's Ack would answer for an item that it lists.
func (p Page) Awaits(it item.Item) bool {
	return it.Escalation.IsUnanswered() && !it.Escalation.Began.After(p.Updated)
}

var (
	sentListsByAge = store.NewIndex("age", func(l SentList) (string, bool) { return store.TimeKey(l.Sent), true })
	sentLists      = store.NewTable("sent lists", sentListsByAge)
)

// SentList returns the list that a message is, or the zero SentList.
func (r *Records) SentList(tx *store.Tx, chat, message int64) (SentList, error) {
	return Lookup(r, tx, sentLists, keyInChat(chat, message))
}

// SentLists returns up to limit of a chat's lists, the newest first.
func (r *Records) SentLists(tx *store.Tx, chat int64, limit int) ([]SentList, error) {
	span := store.Prefix(store.IntKey(chat))
	span.Reverse = true
	return values(r, sentLists.Range(tx, span), limit)
}

// SaveSentList stores a list.
func (r *Records) SaveSentList(tx *store.Tx, l SentList) error {
	return sentLists.Put(tx, keyInChat(l.Message.Chat, l.Message.ID), l)
}

// ForgetSentList forgets a list that is no longer in its chat.
func (r *Records) ForgetSentList(tx *store.Tx, m Message) error {
	return sentLists.Delete(tx, keyInChat(m.Chat, m.ID))
}

func expiredSentLists(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error] {
	return sentListsByAge.Range(tx, before(now.Add(-keptItems)))
}
