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
	pressed   bool // someone has pressed a button
	elsewhere bool // then nothing is anyone's turn
	assignees map[string]bool
	objectors map[string]bool // they have asked for changes, and the author has done nothing since
	ignoring  map[string]bool // the people who have pressed Ignore, and anyone
	onLine    map[string]bool // they have written in its one review thread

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
		ignoring: map[string]bool{}, onLine: map[string]bool{},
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
	turn := modelTurn{person: person, reason: reason}
	if t.ignoring[person] {
		t.turns[turn] = turnIsDone
		return
	}
	for other, state := range t.turns {
		if other.person == person && state == turnIsDone {
			t.turns[other] = turnMayWait
		}
	}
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
	t.end(by, "mention", "assignment", "comment", "fix", "reply")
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

func (t *turnsModel) reviewed(by string) {
	t.commented(by)
	t.end(by, "review")
	if slices.Contains(reviewTeam, by) {
		for _, person := range reviewTeam {
			t.end(person, "team review")
		}
	}
}

func (t *turnsModel) askedForChanges(by string) {
	t.reviewed(by)
	t.objectors[by] = true
	t.end(anyone, "approved")
}

// approved leaves an outsider's pull request to anyone to merge. That is no news, so it makes no
// sound, and an earlier Done may hold for it.
func (t *turnsModel) approved(by string) {
	t.reviewed(by)
	delete(t.objectors, by)
	if isInTeam(t.author) || t.elsewhere {
		return
	}
	state := turnWaits
	if t.pressed {
		state = turnMayWait
	}
	t.turns[modelTurn{person: anyone, reason: "approved"}] = state
}

func (t *turnsModel) commentedOnLine(by string) {
	t.reviewed(by)
	for person := range t.onLine {
		if person != t.author {
			t.begin(person, "reply", by)
		}
	}
	t.onLine[by] = true
}

func (t *turnsModel) resolved() {
	for person := range t.onLine {
		t.end(person, "reply")
	}
}

func (t *turnsModel) askedTeamForReview(by string) {
	for _, person := range reviewTeam {
		if person != t.author {
			t.begin(person, "team review", by)
		}
	}
}

func (t *turnsModel) pushed() {
	t.end(t.author, "comment")
	t.end(anyone, "approved")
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
	t.pressed = true
	for turn := range t.turns {
		if turn.person == by || turn.person == anyone {
			t.turns[turn] = turnIsDone
		}
	}
}

// pressedIgnore also puts aside those that they get later.
func (t *turnsModel) pressedIgnore(by string) {
	t.pressedDone(by)
	t.ignoring[by] = true
	t.ignoring[anyone] = true
}

// pressedLater is for a Later that ends before anything else happens. Its turns then begin anew.
func (t *turnsModel) pressedLater(by string) {
	t.pressed = true
	for turn, state := range t.turns {
		if state == turnWaits && (turn.person == by || turn.person == anyone) {
			t.begin(turn.person, turn.reason, "the clock")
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
