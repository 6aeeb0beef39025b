package why

import (
	"slices"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// listedPresses is how many of an item's newest presses its trail has.
const listedPresses = 50

// An Event is a line of an item's history.
type Event struct {
	At     time.Time `json:"at"`
	Text   string    `json:"text"`
	Failed bool      `json:"failed,omitempty"` // it is an action that was not done, or may not have been
}

// DroppedText says how many lines the story's trail lacks.
func (s Story) DroppedText() string { return card.DroppedLines(s.Dropped) }

// trail returns an item's history together with its presses from the audit log, the oldest
// first. dropped counts the older lines that it lacks.
func (q query) trail(rec records.Record) (events []Event, dropped int, err error) {
	presses, olderPresses, err := q.records.PressesOn(q.tx, rec.ID, listedPresses)
	if err != nil {
		return nil, 0, err
	}
	events = []Event{} // not nil, which JSON would show as null
	for _, entry := range rec.History {
		events = append(events, Event{At: entry.At, Text: card.HistoryEntry(entry)})
	}
	for _, press := range presses {
		events = append(events, Event{
			At:     press.At,
			Text:   card.PressInHistory(press.By, press.Button, press.Choice, card.AuditOutcome(press.Ending, press.Refused)),
			Failed: press.Result == item.ResultNotDone || press.Result == item.ResultUnknown,
		})
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.At.Compare(b.At) })
	for i := range events {
		events[i].At = events[i].At.Truncate(time.Second)
	}
	return events, rec.DroppedHistory + olderPresses, nil
}
