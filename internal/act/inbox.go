package act

import (
	"cmp"
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// handleInboxCommand handles /inbox, and "/inbox mine".
func (h messageHandler) handleInboxCommand(argument string) error {
	r := reply{Command: "inbox"}
	if strings.EqualFold(argument, "mine") {
		r.Person = h.message.From.ID
	}
	return h.startReply(r)
}

// composeInbox answers /inbox with one page of the chat's open items, or of one person's.
// In a person's private chat it lists theirs, from every chat that they are in.
func (a *Actor) composeInbox(r reply, audience show.Audience) (card.Card, error) {
	routes := []int64{r.Route}
	if audience.Routes() != nil {
		routes = audience.Routes()
		r.Person = r.Chat
	}
	person, isPersonal := a.Policy().Team.FindByTelegramID(r.Person)
	recs, err := records.Read(a.Records, func(tx *store.Tx) ([]records.Record, error) {
		skip := r.Page * card.InboxSize
		limit := card.InboxSize + 1 // one more than fits shows whether there is a next page
		if isPersonal {
			return a.Records.InboxOf(tx, person, routes, skip, limit)
		}
		return a.Records.Inbox(tx, r.Route, skip, limit)
	})
	if err != nil {
		return card.Card{}, err
	}
	listing := card.InboxListing{Number: r.Page, HasNext: len(recs) > card.InboxSize, Person: person}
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
	page, person := card.ParseInboxPage(h.data.Seal)
	r := reply{Chat: h.press.Chat, Route: route, Edit: h.press.Message, Command: "inbox", Page: page, Person: person}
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
	var answer card.Answer
	if inPrivate := h.press.Chat > 0; inPrivate && h.press.Chat != cmp.Or(rec.Routing.Chat, h.policy.Chat) {
		answer = card.CardInGroup
	}
	return answer, h.requestCard(rec.ID)
}
