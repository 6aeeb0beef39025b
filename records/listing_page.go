package records

import (
	"cmp"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// An ItemPage is one page of the listed items of all chats.
type ItemPage struct {
	Records []Record
	Next    string // the cursor of the next page, or "" if there is none
}

// ErrCursor is returned for a cursor that no [ItemPage] gave.
var ErrCursor = errors.New("there is no such page")

// ListItems returns up to limit open items, the urgent and then the oldest first. If later
// is set, it returns the items snoozed with Later instead, in the order of their return.
//
// The first page's cursor is "". Every page costs the same, however far in it is.
func (r *Records) ListItems(later bool, cursor string, limit int) (ItemPage, error) {
	span := store.Span{From: sectionUrgent, To: endOfOpen()}
	if later {
		span = store.Span{From: endOfOpen(), To: store.Prefix(sectionLater).To}
	}
	start, err := parseCursor(cursor)
	if err != nil {
		return ItemPage{}, err
	}
	span.From = max(span.From, start.Sort)
	return Read(r, func(tx *store.Tx) (ItemPage, error) {
		entries, err := mergeListings(tx, span, start, limit+1) // one more tells whether a next page exists
		if err != nil {
			return ItemPage{}, err
		}
		var page ItemPage
		if len(entries) > limit {
			page.Next = formatCursor(entries[limit])
			entries = entries[:limit]
		}
		var ids []item.ID
		for _, entry := range entries {
			ids = append(ids, item.ID(entry.Key))
		}
		page.Records, err = r.getAll(tx, ids)
		return page, err
	})
}

// formatCursor returns the cursor of the page that starts at an entry.
func formatCursor(start store.Entry) string {
	return hex.EncodeToString([]byte(start.Sort)) + "-" + start.Key
}

func parseCursor(cursor string) (store.Entry, error) {
	encoded, key, _ := strings.Cut(cursor, "-")
	sort, err := hex.DecodeString(encoded)
	if err != nil {
		return store.Entry{}, ErrCursor
	}
	return store.Entry{Sort: string(sort), Key: key}, nil
}

// mergeListings takes up to limit entries from each chat's listing, from start on, and
// sorts them together. The sort keys in span, start and the result are those of
// [Listing.key], without the chat in front.
func mergeListings(tx *store.Tx, span store.Span, start store.Entry, limit int) ([]store.Entry, error) {
	chats, err := chatsIn(tx, byListing)
	if err != nil {
		return nil, err
	}
	var merged []store.Entry
	for _, chat := range chats {
		prefix := store.IntKey(chat)
		taken := 0
		for entry, err := range byListing.Range(tx, store.Span{From: prefix + span.From, To: prefix + span.To}) {
			if err != nil {
				return nil, err
			}
			entry.Sort = strings.TrimPrefix(entry.Sort, prefix)
			if compareEntries(entry, start) < 0 {
				continue // it has the same time as start, and was on an earlier page
			}
			merged = append(merged, entry)
			taken++
			if taken == limit {
				break
			}
		}
	}
	slices.SortFunc(merged, compareEntries)
	return merged, nil
}

func compareEntries(a, b store.Entry) int {
	return cmp.Or(cmp.Compare(a.Sort, b.Sort), cmp.Compare(a.Key, b.Key))
}
