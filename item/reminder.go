package item

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Someone who presses Later and then replies "I will look tomorrow" still wants the card
// back. Their reply ends the turn that they put off, so the Later becomes a turn itself:
// a reminder. It is snoozed until its time, and then waits until they write again.

// addReminders adds a reminder for each person who has replied during their Later, unless
// another turn will bring the card back for them.
func (it Item) addReminders(need *Need) {
	if it.Thread == nil {
		return
	}
	for _, later := range slices.Concat(it.Triage.stored(), it.Triage.reminders()) {
		hasOtherTurn := hasTurn(need.Turns, later.Login) || hasTurn(need.Turns, Anyone)
		if hasOtherTurn || !it.Thread.owesReminder(later) {
			continue
		}
		turn := Turn{
			Person: later.Login,
			Reason: TurnLater,
			Since:  later.At,
			Key:    fmt.Sprint(later.Login, " later ", later.At.Unix()),
		}
		need.Turns = append(need.Turns, turn)
		need.Ended = false
		if !need.Open {
			need.openFor(turn.reason())
		}
	}
}

// owesReminder reports whether a snooze is a Later during which its presser last wrote,
// and the thread has not been closed since the press.
func (t Thread) owesReminder(s Snooze) bool {
	if s.Button != Later || s.Login == "" || t.isGone() {
		return false
	}
	closedBefore := !t.Header.EndedAt.IsZero() && t.Header.EndedAt.Before(s.At)
	if t.Header.Ended != "" && !closedBefore {
		return false
	}
	wrote := t.lastWrote(s.Login)
	return !wrote.Before(s.At.Truncate(time.Second)) && wrote.Before(s.Until) // GitHub counts whole seconds
}

func (t Triage) reminders() []Snooze {
	var laters []Snooze
	for _, login := range slices.Sorted(maps.Keys(t.Reminders)) {
		laters = append(laters, t.Reminders[login])
	}
	return laters
}

// withReminders keeps those of the ended snoozes whose reminders are among the turns.
func (t Triage) withReminders(ended []Snooze, turns []Turn, now time.Time) Triage {
	for _, later := range ended {
		isItsReminder := func(turn Turn) bool { return turn.Reason == TurnLater && turn.Person == later.Login }
		if later.isDue(now) && slices.ContainsFunc(turns, isItsReminder) {
			t.Reminders = withSnoozeFor(t.Reminders, later.Login, later)
		}
	}
	return t
}
