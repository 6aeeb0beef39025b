package records

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// An InboxScope says which of the listed items are in one inbox.
type InboxScope struct {
	index    *store.Index[Record]
	prefixes []string // in the index, each is followed by a [Listing.key]
}

// ChatInbox is the inbox of a chat. Zero is the main chat.
func ChatInbox(chat int64) InboxScope {
	return InboxScope{index: byListing, prefixes: []string{store.IntKey(chat)}}
}

// Open returns up to limit open items. The urgent come first, and then the oldest.
func (s InboxScope) Open(tx *store.Tx, limit int) ([]item.ID, error) {
	return s.first(tx, store.Span{To: endOfOpen()}, limit)
}

// PutOff returns up to limit items that are snoozed with Later, in the order of their return.
func (s InboxScope) PutOff(tx *store.Tx, limit int) ([]item.ID, error) {
	return s.first(tx, store.Span{From: endOfOpen(), To: store.Prefix(sectionLater).To}, limit)
}

// first returns up to limit items whose [Listing.key] is in a span.
func (s InboxScope) first(tx *store.Tx, span store.Span, limit int) ([]item.ID, error) {
	var merged []store.Entry
	for _, prefix := range s.prefixes {
		taken := 0
		for entry, err := range s.index.Range(tx, store.Span{From: prefix + span.From, To: prefix + span.To}) {
			if err != nil {
				return nil, err
			}
			if taken == limit {
				break
			}
			entry.Sort = strings.TrimPrefix(entry.Sort, prefix)
			merged = append(merged, entry)
			taken++
		}
	}
	slices.SortFunc(merged, func(a, b store.Entry) int { return cmp.Or(cmp.Compare(a.Sort, b.Sort), cmp.Compare(a.Key, b.Key)) })
	var ids []item.ID
	for _, entry := range merged[:min(len(merged), limit)] {
		ids = append(ids, item.ID(entry.Key))
	}
	return ids, nil
}

// Inbox returns up to limit of a chat's open items, after skipping some. Zero is the main chat.
func (r *Records) Inbox(tx *store.Tx, chat int64, skip, limit int) ([]Record, error) {
	return r.openIn(tx, ChatInbox(chat), skip, limit)
}

func (r *Records) openIn(tx *store.Tx, scope InboxScope, skip, limit int) ([]Record, error) {
	ids, err := scope.Open(tx, skip+limit)
	if err != nil {
		return nil, err
	}
	return r.getAll(tx, ids[min(skip, len(ids)):])
}
