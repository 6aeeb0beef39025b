package e2e

import (
	"maps"
	"slices"
	"time"
)

// A turnsModel says whose turn one thread is, by the rules in docs/turns.md. It is told what
// happens, in order, and shares no code with pager.
type turnsModel struct {
	author    string
	elsewhere bool // then nothing is anyone's turn
	assignees map[string]bool
	objectors map[string]bool // they have asked for changes, and the author has done nothing since

	turns map[modelTurn]turnState
	since map[modelTurn]time.Time
	begun map[string][]time.Time // when each person, or anyone, was given a turn
}

type modelTurn struct{ person, reason string }

type turnState int

const (
	turnWaits turnState = iota
	turnIsDone
	// turnMayWait is a turn that was done when its person got another. It waits again only if
	// pager has heard of that one before it ended.
	turnMayWait
)

func newTurnsModel(author string, elsewhere bool) *turnsModel {
	t := &turnsModel{
		author: author, elsewhere: elsewhere, assignees: map[string]bool{}, objectors: map[string]bool{},
		turns: map[modelTurn]turnState{}, since: map[modelTurn]time.Time{}, begun: map[string][]time.Time{},
	}
	t.actedIfOutsider(author)
	return t
}

// begin gives a turn to anyone or to one of the team, unless it comes of their own doing.
func (t *turnsModel) begin(person, reason, by string) {
	if person == by || (person != anyone && !isInTeam(person)) {
		return
	}
	for turn, state := range t.turns {
		if turn.person == person && state == turnIsDone {
			t.turns[turn] = turnMayWait
		}
	}
	turn := modelTurn{person: person, reason: reason}
	t.turns[turn] = turnWaits
	t.since[turn] = time.Now()
	t.begun[person] = append(t.begun[person], time.Now())
}

func (t *turnsModel) end(person string, reasons ...string) {
	for _, reason := range reasons {
		delete(t.turns, modelTurn{person: person, reason: reason})
	}
}

func (t *turnsModel) actedIfOutsider(by string) {
	if !isInTeam(by) && !t.elsewhere {
		t.begin(anyone, "outsider", by)
	}
}

// thanked is a comment that says nothing more. It ends turns as any other does, and begins none.
func (t *turnsModel) thanked(by string) {
	t.end(by, "mention", "assignment", "comment", "fix")
	if isInTeam(by) {
		t.end(anyone, "outsider")
	}
}

func (t *turnsModel) commented(by string, mentioned ...string) {
	t.thanked(by)
	t.actedIfOutsider(by)
	for _, owner := range append(slices.Collect(maps.Keys(t.assignees)), t.author) {
		t.begin(owner, "comment", by)
	}
	for _, person := range mentioned {
		t.begin(person, "mention", by)
	}
	if by == t.author {
		t.answerObjectors()
	}
}

func (t *turnsModel) reviewed(by string, asksForChanges bool) {
	t.commented(by)
	t.end(by, "review")
	if asksForChanges {
		t.objectors[by] = true
	}
}

func (t *turnsModel) pushed() {
	t.end(t.author, "comment")
	t.actedIfOutsider(t.author)
	t.answerObjectors()
}

func (t *turnsModel) answerObjectors() {
	for objector := range t.objectors {
		t.begin(objector, "fix", t.author)
	}
	clear(t.objectors)
}

func (t *turnsModel) assigned(by, person string) {
	t.assignees[person] = true
	t.begin(person, "assignment", by)
}

func (t *turnsModel) unassigned(person string) {
	delete(t.assignees, person)
	t.end(person, "assignment")
	if person != t.author {
		t.end(person, "comment")
	}
}

func (t *turnsModel) isAskedForReview(person string) bool {
	_, asked := t.turns[modelTurn{person: person, reason: "review"}]
	return asked
}

func (t *turnsModel) ended() { clear(t.turns) }

// pressedDone puts aside the presser's turns and anyone's.
func (t *turnsModel) pressedDone(by string) {
	for turn := range t.turns {
		if turn.person == by || turn.person == anyone {
			t.turns[turn] = turnIsDone
		}
	}
}

// has reports whether a person, or anyone, has a turn in a state.
func (t *turnsModel) has(person string, want turnState) bool {
	for turn, state := range t.turns {
		if turn.person == person && state == want {
			return true
		}
	}
	return false
}
