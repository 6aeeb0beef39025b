package act

import (
	"strconv"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// composeInbox answers /inbox with one page of the chat's open items.
func (a *Actor) composeInbox(r reply, audience show.Audience) (card.Card, error) {
	recs, err := records.Read(a.Records, func(tx *store.Tx) ([]records.Record, error) {
		// Reading one item more than fits shows whether there is a next page.
		return a.Records.Inbox(tx, r.Route, r.Page*card.InboxSize, card.InboxSize+1)
	})
	if err != nil {
		return card.Card{}, err
	}
	listing := card.InboxListing{Number: r.Page, HasNext: len(recs) > card.InboxSize}
	now := time.Now()
	for _, rec := range recs[:min(len(recs), card.InboxSize)] {
		view, visible := audience.View(rec.Item)
		if visible && view.Status(now) != item.StatusSettled {
			listing.Items = append(listing.Items, view)
		} else {
			listing.Withheld++
		}
	}
	return card.Inbox(listing, now), nil
}

// turnInboxPage handles a press on the inbox's Next or Back.
func (h pressHandler) turnInboxPage(route int64) error {
	page, _ := strconv.ParseUint(h.data.Seal, 10, 16) // what is not a number gives the first page
	r := reply{Chat: h.press.Chat, Route: route, Edit: h.press.Message, Command: "inbox", Page: int(page)}
	return h.actor.startReply(h.tx, r)
}

// openFromInbox handles a press on one of the inbox's Open buttons.
func (h pressHandler) openFromInbox(rec records.Record) (card.Answer, error) {
	if rec.ID == "" || rec.Status(h.now) != item.StatusOpen {
		return card.Refused(item.ErrNotWaiting), nil
	}
	if rec.Card.Blank {
		return card.Withheld, nil
	}
	first, err := h.markSeen()
	if err != nil || !first {
		return card.Answer{}, err
	}
	return card.Answer{}, h.requestCard(rec.ID)
}
