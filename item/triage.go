package item

import "time"

// A User is someone in the chat.
type User struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// A Mark is a press that remembers what was waiting at the time.
type Mark struct {
	By   User      `json:"by"`
	At   time.Time `json:"at"`
	Seen Seen      `json:"seen"`
}

// An Snooze is a press of Later, Ignore or Done. Signals never remove it; it
// stops holding when there is news, and goes when the item has a new card.
type Snooze struct {
	Mark
	Button Button    `json:"button"`
	Until  time.Time `json:"until,omitzero"` // for Later
}

// overriddenBy returns the least news that brings an item back after a button.
func overriddenBy(b Button) News {
	switch b {
	case Done:
		return NewsMinor
	case Later:
		return NewsRequest
	default:
		return NewsSeparate
	}
}

func (a *Snooze) holds(need Need, now time.Time) bool {
	return a != nil && need.NewsSince(a.Seen) < overriddenBy(a.Button) && (a.Button != Later || a.Until.After(now))
}

// Acknowledged returns who is on the present alarm, or nil. A vulnerability
// report's reminders are not new alarms in this sense.
func (it Item) Acknowledged(now time.Time) *Mark {
	if it.Triage.Ack == nil || it.Kind != KindAdvisory && it.Need(now).NewsSince(it.Triage.Ack.Seen) == NewsAlarm {
		return nil
	}
	return it.Triage.Ack
}
