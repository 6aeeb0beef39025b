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
	listing, err := records.Read(a.Records, func(tx *store.Tx) (card.InboxListing, error) {
		inbox := records.ChatInbox(r.Route)
		if isPersonal {
			var err error
			inbox, err = records.PersonsInbox(tx, person, routes)
			if err != nil {
				return card.InboxListing{}, err
			}
		}
		return inboxReader{records: a.Records, tx: tx, audience: audience, now: time.Now()}.page(inbox, r.Page)
	})
	if err != nil {
		return card.Card{}, err
	}
	listing.Person = person
	return card.Inbox(listing, a.Policy(), time.Now()), nil
}

// An inboxReader reads as much of an inbox as an audience may see.
type inboxReader struct {
	records  *records.Records
	tx       *store.Tx
	audience show.Audience
	now      time.Time
}

// countedItems is where the inbox stops counting, so that its cost does not grow with the store.
const countedItems = 1000

func (r inboxReader) page(inbox records.InboxScope, number int) (card.InboxListing, error) {
	listing := card.InboxListing{Number: number}
	first := number * card.InboxSize
	open, err := inbox.Open(r.tx, max(countedItems, first+card.InboxSize)+1)
	if err != nil {
		return listing, err
	}
	putOff, err := inbox.PutOff(r.tx, countedItems+1)
	if err != nil {
		return listing, err
	}
	listing.HasNext = len(open) > first+card.InboxSize
	onPage := open[min(first, len(open)):min(first+card.InboxSize, len(open))]
	listing.Rows, listing.Withheld, err = r.rows(onPage)
	if err != nil {
		return listing, err
	}
	listing.Open, _, err = r.count(open)
	if err != nil {
		return listing, err
	}
	listing.PutOff, listing.NextBack, err = r.count(putOff)
	return listing, err
}

// rows returns the items that the audience may see, and how many it may not.
func (r inboxReader) rows(ids []item.ID) (rows []card.InboxRow, withheld int, err error) {
	for _, id := range ids {
		rec, err := r.records.Get(r.tx, id)
		if err != nil {
			return nil, 0, err
		}
		if rec.Listing == nil { // its record is damaged
			continue
		}
		view, visible := r.audience.View(rec.Item)
		if visible && view.Status(r.now) != item.StatusSettled {
			rows = append(rows, card.InboxRow{Item: view, Since: cmp.Or(view.WaitingSince(r.now), rec.Listing.Since)})
		} else {
			withheld++
		}
	}
	return rows, withheld, nil
}

// count counts the items that the audience may see, and returns the first of them. Only for a
// public chat does that take reading them all.
func (r inboxReader) count(ids []item.ID) (count item.Count, first item.Item, err error) {
	count = item.Count{N: min(len(ids), countedItems), AtLeast: len(ids) > countedItems}
	toRead := min(count.N, 1)
	if r.audience.Public() {
		toRead = count.N
	}
	rows, withheld, err := r.rows(ids[:toRead])
	count.N -= withheld
	if len(rows) > 0 {
		first = rows[0].Item
	}
	return count, first, err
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
