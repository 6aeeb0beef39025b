package item

import (
	"maps"
	"slices"
	"time"
)

// A Triage is what people have decided about an item.
type Triage struct {
	// Snooze applies to everyone's turns. A sole user's press makes one, and so does a
	// press that was confirmed for everyone.
	Snooze *Snooze `json:"snooze,omitempty"`
	// ByPerson has the snoozes that apply to one person's turns, or to anyone's, by
	// [Turn.Person]. A press makes two: the presser's and anyone's.
	ByPerson map[string]Snooze `json:"by_person,omitempty"`
	// Reminders has each Later that has come back as a turn of its own, by [Snooze.Login].
	Reminders map[string]Snooze `json:"reminders,omitempty"`
	Ack       *Mark             `json:"ack,omitempty"`
}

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
	Until  time.Time `json:"until,omitzero"`  // for Later
	Login  string    `json:"login,omitempty"` // the presser's on GitHub, in lower case, if it is known
}

// samePress reports whether two snoozes come from one press.
func (s Snooze) samePress(other Snooze) bool { return s.By.ID == other.By.ID && s.At.Equal(other.At) }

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

// holds reports whether neither time nor the news since its press has ended the snooze.
func (s Snooze) holds(news News, now time.Time) bool {
	return news < overriddenBy(s.Button) && !s.isDue(now)
}

// isDue reports whether the snooze is a Later whose time has come.
func (s Snooze) isDue(now time.Time) bool { return s.Button == Later && !s.Until.After(now) }

// holding returns the snooze that holds for a person's turns, or for anyone's.
func (t Triage) holding(person string, need Need, now time.Time) (Snooze, bool) {
	if t.Snooze != nil && t.Snooze.holds(need.NewsSince(t.Snooze.Seen), now) {
		return *t.Snooze, true
	}
	snooze, found := t.ByPerson[person]
	return snooze, found && snooze.holds(need.newsFor(person, snooze.Seen), now)
}

// waiting returns those of the need's turns that are not snoozed.
func (t Triage) waiting(need Need, now time.Time) []Turn {
	if t.Snooze == nil && len(t.ByPerson) == 0 {
		return need.Turns
	}
	var waiting []Turn
	for _, turn := range need.Turns {
		if _, snoozed := t.holding(turn.Person, need, now); !snoozed {
			waiting = append(waiting, turn)
		}
	}
	return waiting
}

// inEffect returns the snoozes that keep a turn from waiting, one for each press, the oldest first.
func (t Triage) inEffect(need Need, now time.Time) []Snooze {
	var snoozes []Snooze
	for _, turn := range need.Turns {
		snooze, holds := t.holding(turn.Person, need, now)
		if holds && !slices.ContainsFunc(snoozes, snooze.samePress) {
			snoozes = append(snoozes, snooze)
		}
	}
	if !need.Open && !need.Ended {
		// Ignore counts even while nothing waits, since it must outlast the next comment.
		if snooze, holds := t.holding(Anyone, need, now); holds && snooze.Button == Ignore {
			snoozes = append(snoozes, snooze)
		}
	}
	slices.SortStableFunc(snoozes, func(a, b Snooze) int { return a.At.Compare(b.At) })
	return snoozes
}

// stored returns every snooze, whether it holds or not.
func (t Triage) stored() []Snooze {
	var snoozes []Snooze
	if t.Snooze != nil {
		snoozes = append(snoozes, *t.Snooze)
	}
	for _, person := range slices.Sorted(maps.Keys(t.ByPerson)) {
		snoozes = append(snoozes, t.ByPerson[person])
	}
	return snoozes
}

// storedFor returns the snoozes that apply to a person's turns, whether they hold or not.
func (t Triage) storedFor(person string) []Snooze {
	var snoozes []Snooze
	if t.Snooze != nil {
		snoozes = append(snoozes, *t.Snooze)
	}
	if snooze, found := t.ByPerson[person]; found {
		snoozes = append(snoozes, snooze)
	}
	return snoozes
}

// without returns the triage without the snoozes for which remove returns true.
func (t Triage) without(remove func(Snooze) bool) Triage {
	if t.Snooze != nil && remove(*t.Snooze) {
		t.Snooze = nil
	}
	t.ByPerson = maps.Clone(t.ByPerson)
	maps.DeleteFunc(t.ByPerson, func(_ string, s Snooze) bool { return remove(s) })
	return t
}

// Settled returns the triage of an item that has settled. An Ack and a Later were about
// what waited then, and must not apply if the item opens again.
func (t Triage) Settled() Triage {
	t.Ack = nil
	t.Reminders = nil
	return t.without(func(s Snooze) bool { return s.Button == Later })
}

// Unignored returns the triage without any press of Ignore, and whether it had one.
func (t Triage) Unignored() (_ Triage, wasIgnored bool) {
	isIgnore := func(s Snooze) bool { return s.Button == Ignore }
	return t.without(isIgnore), slices.ContainsFunc(t.stored(), isIgnore)
}

// withSnoozeFor returns a copy of a map of snoozes, with one entry set.
func withSnoozeFor(snoozes map[string]Snooze, key string, snooze Snooze) map[string]Snooze {
	changed := map[string]Snooze{}
	maps.Copy(changed, snoozes)
	changed[key] = snooze
	return changed
}

// Acknowledged returns the press of Ack for the present alarm, or nil. A new alarm needs
// a new Ack, but the reminders of a vulnerability report do not. A new escalation always does.
func (it Item) Acknowledged(now time.Time) *Mark {
	ack := it.Triage.Ack
	if ack != nil && it.Escalation != nil && ack.At.Before(it.Escalation.Began) {
		return nil
	}
	if ack == nil || it.Kind == KindAdvisory {
		return ack
	}
	if it.Need(now).NewsSince(ack.Seen) == NewsAlarm {
		return nil
	}
	return ack
}
