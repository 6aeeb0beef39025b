package main

import (
	"slices"
	"strings"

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
	// checkActions fails if anything was done to it twice, given the presses that started an action.
	checkActions(m *month, started int)
}

// An affair is a model with what people have pressed on its card.
type affair struct {
	model
	mark string // a text that its cards hold, and no others

	aside   string   // "Done", "Ignore" or nothing
	covered []string // what that press covered
	stirred bool     // more has waited since, if only for a while

	called          map[string]bool // all that has ever waited
	laters, started int
}

func (m *month) add(mark string, thing model) {
	m.affairs = append(m.affairs, &affair{model: thing, mark: mark, called: map[string]bool{}})
}

func (m *month) affairOf(message fakegram.Message) *affair {
	if i := slices.IndexFunc(m.affairs, func(a *affair) bool { return strings.Contains(message.Text, a.mark) }); i >= 0 {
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
	return a.aside == "Done" && anyNew(a.covered, waiting) || a.aside == "Ignore" && a.outgrows(a.covered, waiting)
}

func (a *affair) pressed(button string, answer fakegram.Answer, shown []string) {
	switch taken := answer.Text == ""; {
	case taken && (button == "Done" || button == "Ignore"):
		a.aside, a.covered, a.stirred = button, shown, false
	case taken && button == "Undo":
		a.aside = ""
	case taken && button == "Ack":
		if report, ok := a.model.(*advisoryModel); ok {
			report.acknowledged = true
		}
	case strings.HasPrefix(answer.Text, "Back on"):
		a.aside = ""
		a.laters++
	case strings.HasSuffix(answer.Text, "…"):
		a.started++
	}
}

// check wants one waiting card if the affair needs someone, and otherwise none.
// Either will do if news came and went after a press, since pager may have missed it.
func (a *affair) check(m *month) {
	waiting, cards := a.waiting(m), m.waitingCards(a.mark)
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
	if sounds := a.sounds(m); sounds > len(a.called)+a.laters+m.lostSends {
		m.t.Errorf("%s sounded %d times for %d calls, %d Laters and %d lost answers", a.mark, sounds, len(a.called), a.laters, m.lostSends)
	}
	a.checkActions(m, a.started)
}

// sounds counts the affair's cards that made a sound, and the notices about them.
func (a *affair) sounds(m *month) (n int) {
	own := map[int64]bool{}
	for _, message := range m.telegram.Messages(m.chat) {
		own[message.ID] = strings.Contains(message.Text, a.mark)
		n += times(message.From.Bot && !message.Silent && (own[message.ID] || own[message.ReplyTo]))
	}
	return n
}
