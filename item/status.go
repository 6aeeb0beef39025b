package item

import "time"

// Status is where an item stands, once people's presses are taken into account.
type Status string

// The statuses.
const (
	StatusOpen    Status = "open"
	StatusLater   Status = "later"
	StatusDone    Status = "done"
	StatusIgnored Status = "ignored"
	StatusSettled Status = "settled" // also what never needed anyone
)

// Status says where the item stands at now.
func (it Item) Status(now time.Time) Status {
	need := it.Need(now)
	aside := it.Aside.holds(need, now)
	switch {
	case aside && it.Aside.Button == Ignore && !need.Over:
		return StatusIgnored
	case !need.Open:
		return StatusSettled
	case !aside:
		return StatusOpen
	case it.Aside.Button == Later:
		return StatusLater
	default:
		return StatusDone
	}
}

// Returning reports whether the item is open again after it was put aside or left
// to a job that never answered, so that it is owed a new card.
func (it Item) Returning(now time.Time) bool {
	return (it.Aside != nil || it.hasJob() && it.Working(now) == nil) && it.Status(now) == StatusOpen
}

// Returned returns the item once a new card has shown it as it was in shown.
// What was pressed in the meantime stands.
func (it Item) Returned(shown Item, now time.Time) Item {
	if it.Aside != nil && shown.Aside != nil && it.Aside.At.Equal(shown.Aside.At) && shown.Status(now) == StatusOpen {
		it.Aside = nil
	}
	return it.lapsed(now)
}
