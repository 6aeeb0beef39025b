package item

import "time"

// Status is where an item stands: its [Need], with its [Snooze] taken into account.
type Status string

// The statuses.
const (
	StatusOpen    Status = "open"    // it needs a person now
	StatusLater   Status = "later"   // snoozed until a time, or until someone asks again
	StatusDone    Status = "done"    // snoozed until any news
	StatusIgnored Status = "ignored" // snoozed until a separate matter comes up
	StatusSettled Status = "settled" // it needs nobody, and perhaps never did
)

// Status says where the item stands at now.
func (it Item) Status(now time.Time) Status {
	need := it.Need(now)
	snooze := it.Triage.Snooze
	snoozed := snooze.holds(need, now)
	switch {
	case snoozed && snooze.Button == Ignore && !need.Ended:
		return StatusIgnored // even while nothing waits, since it must outlast the next comment
	case !need.Open:
		return StatusSettled
	case !snoozed:
		return StatusOpen
	case snooze.Button == Later:
		return StatusLater
	default:
		return StatusDone
	}
}

// Returning reports whether the item is open again after a snooze, or after a job that
// never answered. It is then owed a new card.
func (it Item) Returning(now time.Time) bool {
	wasSnoozed := it.Triage.Snooze != nil
	jobTimedOut := it.hasJob() && it.ActiveAction(now) == nil
	return (wasSnoozed || jobTimedOut) && it.Status(now) == StatusOpen
}

// Returned returns the item once it has its new card, so that it is no longer
// [Item.Returning]. shown is the item as that card shows it. A snooze that was pressed
// while the card was being sent is kept.
func (it Item) Returned(shown Item, now time.Time) Item {
	current, ended := it.Triage.Snooze, shown.Triage.Snooze
	sameSnooze := current != nil && ended != nil && current.At.Equal(ended.At)
	if sameSnooze && shown.Status(now) == StatusOpen {
		it.Triage.Snooze = nil
	}
	return it.withTimedOutAction(now)
}
