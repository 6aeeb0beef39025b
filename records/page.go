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

// A ItemPage is a stretch of the listed items of all chats.
type ItemPage struct {
	Records []Record
	Next    string // the cursor of the page after it, or "" if there is none
}

// ErrCursor is returned for a cursor that no [ItemPage] gave.
var ErrCursor = errors.New("there is no such page")

// ListItems returns up to limit open items, the urgent and the oldest first, or with
// later those put off, in the order of their return. The first page's cursor is "". Every page costs the
// same, however far in it is.
func (r *Records) ListItems(later bool, cursor string, limit int) (ItemPage, error) {
	span := store.Span{From: listedUrgent, To: openEnd()}
	if later {
		span = store.Span{From: span.To, To: store.Prefix(listedLater).To}
	}
	first, err := parseCursor(cursor)
	if err != nil {
		return ItemPage{}, err
	}
	span.From = max(span.From, first.Sort)
	return Read(r, func(tx *store.Tx) (page ItemPage, err error) {
		listed, err := acrossChats(tx, span, first, limit+1)
		if err != nil {
			return page, err
		}
		var ids []item.ID
		for i, entry := range listed {
			if i == limit {
				page.Next = hex.EncodeToString([]byte(entry.Sort)) + "-" + entry.Key
				break
			}
			ids = append(ids, item.ID(entry.Key))
		}
		page.Records, err = r.readable(tx, ids)
		return page, err
	})
}

func parseCursor(cursor string) (store.Entry, error) {
	encoded, key, _ := strings.Cut(cursor, "-")
	sort, err := hex.DecodeString(encoded)
	if err != nil {
		return store.Entry{}, ErrCursor
	}
	return store.Entry{Sort: string(sort), Key: key}, nil
}

// acrossChats merges up to limit entries of each chat's listing, from first on.
// In span, first and the result, sort strings lack the chat that they begin with.
func acrossChats(tx *store.Tx, span store.Span, first store.Entry, limit int) (all []store.Entry, err error) {
	chats, err := chatsIn(tx, byListing)
	if err != nil {
		return nil, err
	}
	for _, chat := range chats {
		full := len(all) + limit
		for entry, err := range byListing.Range(tx, store.Span{From: chat + span.From, To: chat + span.To}) {
			if err != nil {
				return nil, err
			}
			if entry.Sort = entry.Sort[len(chat):]; compareEntries(entry, first) >= 0 {
				all = append(all, entry)
			}
			if len(all) == full {
				break
			}
		}
	}
	slices.SortFunc(all, compareEntries)
	return all, nil
}

// chatsIn returns the keys of the chats with which an index's entries begin, also
// those that the settings no longer name. It reads one entry of each.
func chatsIn(tx *store.Tx, index *store.Index[Record]) (chats []string, err error) {
	for from, more := "", true; more; {
		more = false
		for entry, err := range index.Range(tx, store.Span{From: from}) {
			if err != nil {
				return nil, err
			}
			chat := store.IntKey(store.KeyInt(entry.Sort))
			chats, from, more = append(chats, chat), store.Prefix(chat).To, true
			break
		}
	}
	return chats, nil
}

func compareEntries(a, b store.Entry) int {
	return cmp.Or(cmp.Compare(a.Sort, b.Sort), cmp.Compare(a.Key, b.Key))
}
