package web

import (
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/why"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// An Item is an item that is open or snoozed until later, as the API and the
// dashboard show it.
type Item struct {
	ID     item.ID     `json:"id"`
	Kind   item.Kind   `json:"kind"`
	Status item.Status `json:"status"`
	Urgent bool        `json:"urgent"`
	Repo   string      `json:"repo"`
	Ref    string      `json:"ref,omitempty"`
	Title  string      `json:"title"`
	URL    string      `json:"url,omitempty"`
	Reason string      `json:"reason"`
	Rule   int         `json:"rule,omitempty"` // the rule that matched, counted from 1
	Since  time.Time   `json:"since"`
	Until  time.Time   `json:"until,omitzero"` // when a snoozed item comes back
	// Card says whether the chat shows it, and if not, why not.
	Card why.CardState `json:"card"`
}

// Items lists the open and snoozed items, chat by chat: urgent ones first, and
// then the oldest first.
func (api API) Items() ([]Item, error) {
	items := []Item{} // not nil, which JSON would show as null
	now := time.Now()
	err := api.Records.EachListed(func(rec records.Record) { items = append(items, newItem(rec, now)) })
	return items, err
}

func newItem(rec records.Record, now time.Time) Item {
	summary := card.Summarize(rec.Item)
	need := rec.Need(now)
	it := Item{
		ID:     rec.ID,
		Kind:   rec.Kind,
		Status: rec.Status(now),
		Urgent: need.Urgent,
		Repo:   summary.Repo,
		Ref:    summary.Ref,
		Title:  summary.Title,
		URL:    summary.URL,
		Reason: card.Reason(need.Reason),
		Rule:   rec.Routing.Rule,
		Since:  rec.Listing.Since.UTC().Truncate(time.Second),
		Card:   why.CardStateOf(rec, now),
	}
	if it.Status == item.StatusLater {
		it.Until = rec.Triage.Snooze.Until.UTC().Truncate(time.Second)
	}
	return it
}
