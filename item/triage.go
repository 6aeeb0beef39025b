package item

import "time"

// A User is someone in the chat.
type User struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// A Mark records a press: who pressed, when, and what was waiting then.
type Mark struct {
	By   User      `json:"by"`
	At   time.Time `json:"at"`
	Seen Seen      `json:"seen"`
}

// A Snooze is a press of Later, Ignore or Done. Signals never remove it. It stops
// holding when there is enough news, and is removed once the item has its new card.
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

// holds reports whether there is a snooze, and neither news nor time has ended it.
func (s *Snooze) holds(need Need, now time.Time) bool {
	if s == nil {
		return false
	}
	overridden := need.NewsSince(s.Seen) >= overriddenBy(s.Button)
	expired := s.Button == Later && !s.Until.After(now)
	return !overridden && !expired
}

// Acknowledged returns the press of Ack for the present alarm, or nil. A new alarm needs
// a new Ack, but the reminders of a vulnerability report do not.
func (it Item) Acknowledged(now time.Time) *Mark {
	ack := it.Triage.Ack
	if ack == nil || it.Kind == KindAdvisory {
		return ack
	}
	if it.Need(now).NewsSince(ack.Seen) == NewsAlarm {
		return nil
	}
	return ack
}
