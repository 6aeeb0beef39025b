package records

import (
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// Told is what people have been told of an item's turns, so that each is told once.
type Told struct {
	Turns   []ToldTurn      `json:"turns,omitempty"`   // the most recently changed last
	Notices []PrivateNotice `json:"notices,omitempty"` // at most one for each person
}

// A ToldTurn says how far the telling of one turn has come.
type ToldTurn struct {
	Person string    `json:"person,omitempty"`
	Key    string    `json:"key"`
	State  TurnState `json:"state"`
}

// A TurnState is the state of a [ToldTurn]. The zero state is that of a new turn.
type TurnState string

// The states.
const (
	TurnOwed       TurnState = "owed"   // the card has left it to a private notice, which is still to be sent
	TurnFailed     TurnState = "failed" // its private notice could not be sent, so the card must sound
	TurnTold       TurnState = "told"
	TurnToldSilent TurnState = "silent" // told while its level was silent; it is told again if that changes
)

// A PrivateNotice is the message in a person's private chat that shows their turns in one
// item. It is edited as they change, and a new one replaces it for each new turn.
type PrivateNotice struct {
	Person  int64     `json:"person"`            // their Telegram id, which is also their chat's
	Message int64     `json:"message,omitempty"` // zero if there is none to keep up to date
	Digest  string    `json:"digest,omitempty"`  // of what the message shows
	Sent    time.Time `json:"sent,omitzero"`     // when the person was last told of a turn
	Sounded time.Time `json:"sounded,omitzero"`  // when that last made a sound
}

// keptPastTurns is how many turns are remembered after their end. One can come back, as
// when a newer comment is deleted.
const keptPastTurns = 16

func (t ToldTurn) is(turn item.Turn) bool { return t.Person == turn.Person && t.Key == turn.Key }

func (t Told) stateOf(turn item.Turn) TurnState {
	for _, told := range t.Turns {
		if told.is(turn) {
			return told.State
		}
	}
	return ""
}

func (t Told) has(turn item.Turn) bool {
	state := t.stateOf(turn)
	return state == TurnTold || state == TurnToldSilent && turn.Level == item.LevelSilent
}

// Set gives a state to some turns. It does not change what other copies of t hold.
func (t *Told) Set(state TurnState, turns ...item.Turn) {
	for _, turn := range turns {
		told := ToldTurn{Person: turn.Person, Key: turn.Key, State: state}
		if state == TurnTold && turn.Level == item.LevelSilent {
			told.State = TurnToldSilent
		}
		t.Turns = slices.DeleteFunc(slices.Clone(t.Turns), func(old ToldTurn) bool { return old.is(turn) })
		t.Turns = append(t.Turns, told)
	}
}

// forgetPast forgets the oldest of the turns that are not among those that wait.
func (t *Told) forgetPast(waiting []item.Turn) {
	excess := len(t.Turns) - len(waiting) - keptPastTurns
	t.Turns = slices.DeleteFunc(slices.Clone(t.Turns), func(told ToldTurn) bool {
		if excess <= 0 || slices.ContainsFunc(waiting, told.is) {
			return false
		}
		excess--
		return true
	})
}

// NoticeTo returns the private notice of a person, given by Telegram id. It may be empty.
func (t Told) NoticeTo(person int64) PrivateNotice {
	for _, notice := range t.Notices {
		if notice.Person == person {
			return notice
		}
	}
	return PrivateNotice{Person: person}
}

// SetNotice replaces a person's private notice. It does not change what other copies of t hold.
func (t *Told) SetNotice(notice PrivateNotice) {
	t.Notices = slices.DeleteFunc(slices.Clone(t.Notices), func(old PrivateNotice) bool { return old.Person == notice.Person })
	t.Notices = append(t.Notices, notice)
}

func (t Told) hasMessages() bool {
	return slices.ContainsFunc(t.Notices, func(notice PrivateNotice) bool { return notice.Message != 0 })
}

// owesNotice reports whether the card has left a turn that still waits to a private notice.
func (rec *Record) owesNotice(now time.Time) bool {
	return slices.ContainsFunc(rec.Turns(now), func(turn item.Turn) bool { return rec.Told.stateOf(turn) == TurnOwed })
}

// TurnsOf returns the turns that wait for a person, given by lower-case login.
func (rec *Record) TurnsOf(login string, now time.Time) []item.Turn {
	var turns []item.Turn
	for _, turn := range rec.Turns(now) {
		if turn.Person == login && login != item.Anyone {
			turns = append(turns, turn)
		}
	}
	return turns
}

// NoteNotice notes that a plan has been carried out, and that notice is now its person's.
func (rec *Record) NoteNotice(notice PrivateNotice, plan NoticePlan, now time.Time) {
	notice.Sent = now
	if plan.Sounds {
		notice.Sounded = now
	}
	rec.Told.SetNotice(notice)
	rec.Told.Set(TurnTold, plan.Turns...)
	rec.AddHistory(now, item.HistoryEntry{Event: item.HistoryPrivateNotice})
}
