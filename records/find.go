package records

import (
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

var (
	byDue = store.NewIndex("due", func(rec Record) (string, bool) {
		return rec.Due.Step + " " + store.TimeKey(rec.Due.At), !rec.Due.At.IsZero()
	})
	byListing = store.NewIndex("listing", func(rec Record) (string, bool) {
		l := rec.Listing
		if l == nil || rec.Kind == item.KindStorm {
			return "", false
		}
		switch chat := store.IntKey(rec.Routing.Chat); {
		case !l.Until.IsZero():
			return chat + listedLater + store.TimeKey(l.Until), true
		case l.Urgent:
			return chat + listedUrgent + store.TimeKey(l.Since), true
		default:
			return chat + listedOpen + store.TimeKey(l.Since), true
		}
	})
	byLookupKey = store.NewIndex("anchor", func(rec Record) (string, bool) {
		anchor := rec.LookupKey()
		return anchor, anchor != ""
	})
	byCard = store.NewIndex("card", func(rec Record) (string, bool) {
		return place(rec.Card.Chat, rec.Card.ID), rec.Card.ID != 0
	})
	byNotice = store.NewIndex("notice", func(rec Record) (string, bool) {
		return place(rec.Card.Chat, rec.Card.Notice), rec.Card.Notice != 0
	})
)

// The groups of a listing, in order.
const (
	listedUrgent = "0"
	listedOpen   = "1"
	listedLater  = "2"
)

// openEnd is where a listing's open items end. They include those whose time has
// come, and whose cards have yet to.
func openEnd() string { return listedLater + store.TimeKey(time.Now().Add(1)) }

func place(chat, id int64) string { return store.IntKey(chat) + store.IntKey(id) }

// DueItems returns the items whose wake time for a step has come, the earliest first.
func (r *Records) DueItems(step string, now time.Time) ([]string, error) {
	span := store.Span{From: step + " ", To: step + " " + store.TimeKey(now.Add(1))}
	return Read(r, func(tx *store.Tx) ([]string, error) { return Keys[string](byDue.Range(tx, span), All) })
}

// NextDue returns a step's first wake time later than after, or the zero time.
func (r *Records) NextDue(step string, after time.Time) (time.Time, error) {
	span := store.Prefix(step + " ")
	span.From += store.TimeKey(after.Add(1))
	return Read(r, func(tx *store.Tx) (time.Time, error) {
		for entry, err := range byDue.Range(tx, span) {
			if err != nil {
				return time.Time{}, err
			}
			return store.KeyTime(entry.Sort[len(step)+1:]), nil
		}
		return time.Time{}, nil
	})
}

// FindByLookupKey returns the items with an anchor.
func (r *Records) FindByLookupKey(tx *store.Tx, anchor string) ([]item.ID, error) {
	return Keys[item.ID](byLookupKey.Range(tx, store.Prefix(anchor)), All)
}

// ItemOfMessage returns the item whose card or last notice a message is, or "".
func (r *Records) ItemOfMessage(tx *store.Tx, chat, message int64) (item.ID, error) {
	for _, index := range []*store.Index[Record]{byCard, byNotice} {
		for entry, err := range index.Range(tx, store.Prefix(place(chat, message))) {
			return item.ID(entry.Key), err
		}
	}
	return "", nil
}

// Inbox returns some of a chat's open items, the urgent and the oldest first,
// after skipping some. Zero is the main chat.
func (r *Records) Inbox(tx *store.Tx, chat int64, skip, limit int) ([]Record, error) {
	span := store.Span{From: store.IntKey(chat), To: store.IntKey(chat) + openEnd()}
	ids, err := Keys[item.ID](byListing.Range(tx, span), skip+limit)
	if err != nil {
		return nil, err
	}
	return r.readable(tx, ids[min(skip, len(ids)):])
}

// EachListed calls fn with every item that is open or put off until later, chat
// by chat. It reads a few at a time, so an item may have changed by its turn.
func (r *Records) EachListed(fn func(Record)) error {
	ids, err := Read(r, func(tx *store.Tx) ([]item.ID, error) { return Keys[item.ID](byListing.Range(tx, store.Span{}), All) })
	if err != nil {
		return err
	}
	for few := range slices.Chunk(ids, 500) {
		recs, err := Read(r, func(tx *store.Tx) ([]Record, error) { return r.readable(tx, few) })
		if err != nil {
			return err
		}
		for _, rec := range recs {
			if rec.Listing != nil {
				fn(rec)
			}
		}
	}
	return nil
}

func (r *Records) readable(tx *store.Tx, ids []item.ID) (all []Record, err error) {
	for _, id := range ids {
		rec, err := r.Get(tx, id)
		if err != nil {
			return nil, err
		}
		if rec.ID != "" {
			all = append(all, rec)
		}
	}
	return all, nil
}
