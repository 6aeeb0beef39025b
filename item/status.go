package item

import (
	"maps"
	"slices"
	"time"
)

// Status is where an item stands: its [Need], with its snoozes taken into account.
type Status string

// The statuses.
const (
	StatusOpen    Status = "open"    // it needs a person now
	StatusLater   Status = "later"   // snoozed until a time, or until someone asks again
	StatusDone    Status = "done"    // snoozed until any news
	StatusIgnored Status = "ignored" // snoozed until a separate matter comes up
	StatusSettled Status = "settled" // it needs nobody, and perhaps never did
)

// Status says where the item stands at now. It is open while any turn waits.
func (it Item) Status(now time.Time) Status {
	need := it.Need(now)
	if len(it.Triage.waiting(need, now)) > 0 {
		return StatusOpen
	}
	switch deciding(it.Triage.inEffect(need, now)).Button {
	case Later:
		return StatusLater
	case Done:
		return StatusDone
	case Ignore:
		return StatusIgnored
	default:
		return StatusSettled
	}
}

// Snoozes returns the presses that keep a turn from waiting, the oldest first. An open
// item has some if other people's turns remain.
func (it Item) Snoozes(now time.Time) []Snooze { return it.Triage.inEffect(it.Need(now), now) }

// Snoozed returns the snooze that gives a snoozed item its status.
func (it Item) Snoozed(now time.Time) Snooze { return deciding(it.Snoozes(now)) }

// deciding returns the Later that ends first, or else the last snooze, or the zero Snooze.
func deciding(snoozes []Snooze) Snooze {
	var chosen Snooze
	for _, snooze := range snoozes {
		endsSooner := snooze.Button == Later && snooze.Until.Before(chosen.Until)
		if chosen.Button != Later || endsSooner {
			chosen = snooze
		}
	}
	return chosen
}

// endedSnoozes returns the stored snoozes whose turns wait again.
func (it Item) endedSnoozes(now time.Time) []Snooze {
	var ended []Snooze
	for _, turn := range it.Turns(now) {
		ended = append(ended, it.Triage.storedFor(turn.Person)...)
	}
	return ended
}

// Returning reports whether a turn waits again after a snooze, or the item is open after
// a job that never answered. It is then owed a new card.
func (it Item) Returning(now time.Time) bool {
	jobTimedOut := it.hasJob() && it.ActiveAction(now) == nil
	if jobTimedOut {
		return it.Status(now) == StatusOpen
	}
	return len(it.endedSnoozes(now)) > 0
}

// BackFromLater reports whether a turn waits again because the time of its Later has come.
func (it Item) BackFromLater(now time.Time) bool {
	return slices.ContainsFunc(it.Turns(now), func(t Turn) bool { return t.BackFromLater })
}

// Returned returns the item once it has its new card, so that it is no longer
// [Item.Returning]. shown is the item as that card shows it. A snooze that was pressed
// while the card was being sent is kept.
func (it Item) Returned(shown Item, now time.Time) Item {
	ended, turns := shown.endedSnoozes(now), shown.Turns(now)
	hasEnded := func(s Snooze) bool { return slices.ContainsFunc(ended, s.samePress) }

	if it.Triage.Snooze != nil && hasEnded(*it.Triage.Snooze) {
		it.Triage.Snooze = nil
	}
	it.Triage.ByPerson = maps.Clone(it.Triage.ByPerson)
	maps.DeleteFunc(it.Triage.ByPerson, func(person string, s Snooze) bool { return hasTurn(turns, person) && hasEnded(s) })
	it.Triage = it.Triage.withReminders(ended, turns, now)
	return it.withTimedOutAction(now)
}
