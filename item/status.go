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
	aside := it.Triage.Snooze.holds(need, now)
	switch {
	case aside && it.Triage.Snooze.Button == Ignore && !need.Ended:
		return StatusIgnored
	case !need.Open:
		return StatusSettled
	case !aside:
		return StatusOpen
	case it.Triage.Snooze.Button == Later:
		return StatusLater
	default:
		return StatusDone
	}
}

// Returning reports whether the item is open again after it was put aside or left
// to a job that never answered, so that it is owed a new card.
func (it Item) Returning(now time.Time) bool {
	return (it.Triage.Snooze != nil || it.hasJob() && it.ActiveAction(now) == nil) && it.Status(now) == StatusOpen
}

// Returned returns the item once a new card has shown it as it was in shown.
// What was pressed in the meantime stands.
func (it Item) Returned(shown Item, now time.Time) Item {
	if it.Triage.Snooze != nil && shown.Triage.Snooze != nil && it.Triage.Snooze.At.Equal(shown.Triage.Snooze.At) && shown.Status(now) == StatusOpen {
		it.Triage.Snooze = nil
	}
	return it.withTimedOutAction(now)
}
