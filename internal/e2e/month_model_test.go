package e2e

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// A model is one thing on GitHub, with a simple rule for when it waits for someone. It knows
// nothing of pager.
type model interface {
	// change does something random to it.
	change(*month)
	// waiting names each thing in it that waits for someone. Up to " (", a name is
	// text that the card must show.
	waiting(*month) []string
	// endsIgnore reports whether it has changed so much that Ignore no longer holds.
	endsIgnore(covered, waiting []string) bool
	// checkActions fails if anything was done to it twice, or that was not asked for on its card.
	checkActions(*month, *subject)
	// effect says what GitHub has of an action that was confirmed on its card.
	effect(*month, confirmedAction) effect
}

// A subject is a model, with what people have done on its cards.
type subject struct {
	model
	mark string // a text that its cards hold, and no others
	repo *monthRepo

	snooze    string    // "Done", "Ignore" or nothing
	covered   []string  // what that press covered
	snoozedAt time.Time // of the last Done, Ignore or Later
	hadNews   bool      // something new has waited since that press, even briefly

	everWaited map[string]bool // all that has ever waited
	laters     []time.Time     // presses of Later
	started    int             // actions that pager said it was starting

	answer          int64 // the id of the maintainer's last comment
	answeredInLater bool  // so the card may come back though nothing else waits

	lastPress time.Time        // when pager last accepted a press
	action    *confirmedAction // the latest one; nil if there was none, or if it is not known which it was
	replies   []string         // typed under its cards

	sounds    int
	lastSound fakegram.Message
	mayReturn bool // Later was accepted, and no card has sounded since

	wasQuiet     bool // nothing waited at the last check
	soundsBefore int  // how many sounds it had made by then
	touched      bool // someone has pressed on its card, replied to it or deleted it since
}

func (m *month) add(mark string, thing model) { m.addIn(m.repos[0], mark, thing) }

func (m *month) addIn(repo *monthRepo, mark string, thing model) {
	m.subjects = append(m.subjects, &subject{model: thing, mark: mark, repo: repo, everWaited: map[string]bool{}, wasQuiet: true})
}

func (m *month) subjectOf(message fakegram.Message) *subject { return m.subjectIn(message.Text) }

func (m *month) subjectIn(text string) *subject {
	if i := slices.IndexFunc(m.subjects, func(s *subject) bool { return strings.Contains(text, s.mark) }); i >= 0 {
		return m.subjects[i]
	}
	return nil
}

// noteWaiting records in each subject what is waiting now.
func (m *month) noteWaiting() {
	for _, s := range m.subjects {
		waiting := s.waiting(m)
		for _, name := range waiting {
			s.everWaited[name] = true
		}
		s.hadNews = s.hadNews || s.snoozeEnded(waiting)
		s.noteAnswer(m.noted)
	}
	m.noted = time.Now()
}

func anyNew(covered, waiting []string) bool {
	return slices.ContainsFunc(waiting, func(name string) bool { return !slices.Contains(covered, name) })
}

func (s *subject) snoozeEnded(waiting []string) bool {
	_, isConversation := s.model.(*conversationModel)
	switch {
	case s.snooze == "Done" && isConversation: // an older comment that a deletion uncovers is not new
		return slices.Compare(waiting, s.covered) > 0
	case s.snooze == "Done":
		return anyNew(s.covered, waiting)
	default:
		return s.snooze == "Ignore" && s.endsIgnore(s.covered, waiting)
	}
}

// pressed records what a press did, as its answer tells. shown is what the card showed as
// waiting.
func (s *subject) pressed(button string, answer fakegram.Answer, shown []string) {
	s.touched = true
	accepted := answer.Text == ""
	switch {
	case accepted && (button == "Done" || button == "Ignore"):
		s.snooze = button
		s.covered = shown
		s.hadNews = false
		s.snoozedAt = time.Now()
	case accepted && button == "Undo":
		s.snooze = ""
	case accepted && button == "Ack":
		if report, ok := s.model.(*advisoryModel); ok {
			report.acknowledged = true
		}
	case strings.HasPrefix(answer.Text, "Back on"):
		s.snooze = ""
		s.laters = append(s.laters, time.Now())
		s.mayReturn = true
		s.snoozedAt = time.Now()
	}
}

// longestLater is the longest time that Later offers in a month.
const longestLater = 30 * time.Minute

// noteAnswer records whether the maintainer's last comment may have come during a Later. since
// is when it was last looked for.
func (s *subject) noteAnswer(since time.Time) {
	if answer := s.lastAnswer(); answer != s.answer {
		s.answer = answer
		s.answeredInLater = answer != 0 && len(s.laters) > 0 && since.Sub(s.laters[len(s.laters)-1]) < longestLater
	}
}

// check wants one waiting card if the subject needs someone, and otherwise none. Either will
// do if something new came and went during a snooze, since pager may have missed it.
func (s *subject) check(m *month) {
	waiting, cards := s.waiting(m), m.waitingCards(s.mark)
	if m.withholds(s) {
		waiting = nil
	}
	needed := len(waiting) > 0 && (s.snooze == "" || s.snoozeEnded(waiting))
	optional := !needed && len(waiting) > 0 && s.hadNews && len(cards) <= 1
	reminds := len(waiting) == 0 && len(cards) == 1 && s.answeredInLater && strings.Contains(cards[0].Text, "Put off with Later")
	if len(cards) != oneIf(needed) && !optional && !reminds {
		m.t.Errorf("%s has %d waiting cards, with %q waiting and %q snoozed by %q",
			s.mark, len(cards), waiting, s.covered, s.snooze)
	}
	for _, card := range cards {
		s.snooze = ""
		for _, name := range waiting {
			text, _, _ := strings.Cut(name, " (")
			m.wantText(card.Text, text)
		}
	}
	s.checkSounds(m, len(cards) > 0 && !reminds)
	s.checkGivingUp(m)
	s.checkActions(m, s)
}
