package web

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/search"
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
	Since  time.Time   `json:"since"`          // when it began to wait
	Until  time.Time   `json:"until,omitzero"` // when a snoozed item comes back
	// Turns are those that wait. A snoozed item has none.
	Turns []Turn `json:"turns,omitempty"`
	// Card says whether the chat shows it, and if not, why not.
	Card why.CardState `json:"card"`

	// TurnsGiveReason is set if Reason says no more than Turns do.
	TurnsGiveReason bool   `json:"-"`
	order           string // see [search.Order]
}

// A Turn says whose turn it is, why, and since when.
type Turn struct {
	Person string          `json:"person,omitempty"` // a GitHub login; empty for anyone
	Reason item.TurnReason `json:"reason"`
	Text   string          `json:"text"` // the reason in words
	Since  time.Time       `json:"since,omitzero"`
}

// Whose returns the person's login, or "anyone".
func (t Turn) Whose() string { return card.Whose(t.Person) }

// Items lists the open and snoozed items: the urgent ones, then those that have waited
// longest, and last the snoozed ones.
func (api API) Items() ([]Item, error) {
	items := []Item{} // not nil, which JSON would show as null
	now := time.Now()
	err := api.Records.EachListed(func(rec records.Record) {
		if api.shows(rec.Item) {
			items = append(items, newItem(rec, now))
		}
	})
	slices.SortStableFunc(items, func(a, b Item) int { return strings.Compare(a.order, b.order) })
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
		Rule:   need.Rule,
		Since:  rec.ListedAsWaitingSince(now).UTC().Truncate(time.Second),
		Card:   why.CardStateOf(rec, now),
		order:  search.Order(rec, now),
	}
	if it.Status == item.StatusLater {
		it.Until = rec.Snoozed(now).Until.UTC().Truncate(time.Second)
	}
	for _, turn := range rec.Turns(now) {
		it.Turns = append(it.Turns, Turn{
			Person: turn.Person,
			Reason: turn.Reason,
			Text:   card.TurnReason(turn),
			Since:  turn.Since.UTC().Truncate(time.Second),
		})
	}
	isOther := func(turn Turn) bool { return turn.Reason == item.TurnOther }
	it.TurnsGiveReason = rec.Thread != nil && len(it.Turns) > 0 && !slices.ContainsFunc(it.Turns, isOther)
	return it
}
