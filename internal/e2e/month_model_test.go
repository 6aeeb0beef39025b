package e2e

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// A model is one thing on GitHub. It knows nothing of pager.
type model interface {
	// happen does something random to it.
	happen(*month)
	// waiting names each thing in it that waits for someone. Up to " (", a name is
	// text that the card must show.
	waiting(*month) []string
	// outgrows reports whether it has become another matter than Ignore covered.
	outgrows(covered, waiting []string) bool
	// checkActions fails if anything was done to it twice, or that was not asked for on its card.
	checkActions(*month, *affair)
	// effect says what GitHub has of an action that was confirmed on its card.
	effect(*month, confirmed) effect
}

// An affair is a model with what people have pressed on its card.
type affair struct {
	model
	mark string // a text that its cards hold, and no others
	repo *monthRepo

	aside   string    // "Done", "Ignore" or nothing
	covered []string  // what that press covered
	asideAt time.Time // of the last Done, Ignore or Later
	stirred bool      // more has waited since, if only for a while

	called          map[string]bool // all that has ever waited
	laters, started int

	lastPress time.Time  // of those that were taken
	action    *confirmed // the last; nil if there was none, or if it is not known which it was
	replies   []string   // typed under its cards

	sounds    int
	lastSound fakegram.Message
	mayReturn bool // Later was taken, and no card has sounded since

	wasQuiet     bool // nothing waited at the last check
	soundsBefore int  // how many sounds it had made by then
	touched      bool // someone has pressed on its card, replied to it or deleted it since
}

func (m *month) add(mark string, thing model) { m.addIn(m.repos[0], mark, thing) }

func (m *month) addIn(repo *monthRepo, mark string, thing model) {
	m.affairs = append(m.affairs, &affair{model: thing, mark: mark, repo: repo, called: map[string]bool{}, wasQuiet: true})
}

func (m *month) affairOf(message fakegram.Message) *affair { return m.affairIn(message.Text) }

func (m *month) affairIn(text string) *affair {
	if i := slices.IndexFunc(m.affairs, func(a *affair) bool { return strings.Contains(text, a.mark) }); i >= 0 {
		return m.affairs[i]
	}
	return nil
}

// follow notes what is waiting now.
func (m *month) follow() {
	for _, a := range m.affairs {
		waiting := a.waiting(m)
		for _, name := range waiting {
			a.called[name] = true
		}
		a.stirred = a.stirred || a.overridden(waiting)
	}
}

func anyNew(covered, waiting []string) bool {
	return slices.ContainsFunc(waiting, func(name string) bool { return !slices.Contains(covered, name) })
}

func (a *affair) overridden(waiting []string) bool {
	_, isTalk := a.model.(*conversationModel)
	switch {
	case a.aside == "Done" && isTalk: // an older word that a deletion uncovers is no news
		return slices.Compare(waiting, a.covered) > 0
	case a.aside == "Done":
		return anyNew(a.covered, waiting)
	default:
		return a.aside == "Ignore" && a.outgrows(a.covered, waiting)
	}
}

func (a *affair) pressed(button string, answer fakegram.Answer, shown []string) {
	a.touched = true
	switch taken := answer.Text == ""; {
	case taken && (button == "Done" || button == "Ignore"):
		a.aside, a.covered, a.stirred = button, shown, false
		a.asideAt = time.Now()
	case taken && button == "Undo":
		a.aside = ""
	case taken && button == "Ack":
		if report, ok := a.model.(*advisoryModel); ok {
			report.acknowledged = true
		}
	case strings.HasPrefix(answer.Text, "Back on"):
		a.aside = ""
		a.laters++
		a.mayReturn, a.asideAt = true, time.Now()
	}
}

// check wants one waiting card if the affair needs someone, and otherwise none.
// Either will do if news came and went after a press, since pager may have missed it.
func (a *affair) check(m *month) {
	waiting, cards := a.waiting(m), m.waitingCards(a.mark)
	if m.withholds(a) {
		waiting = nil
	}
	needed := len(waiting) > 0 && (a.aside == "" || a.overridden(waiting))
	if either := len(waiting) > 0 && a.stirred && len(cards) <= 1; len(cards) != times(needed) && (needed || !either) {
		m.t.Errorf("%s has %d waiting cards, with %q waiting and %q put aside by %q", a.mark, len(cards), waiting, a.covered, a.aside)
	}
	for _, card := range cards {
		a.aside = ""
		for _, name := range waiting {
			text, _, _ := strings.Cut(name, " (")
			m.says(card.Text, text)
		}
	}
	a.checkSounds(m, len(cards) > 0)
	a.checkGivingUp(m)
	a.checkActions(m, a)
}
