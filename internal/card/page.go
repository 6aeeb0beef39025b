package card

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file has an escalation's pages, and what its item's card says of it.

// PageAck is the button of a page. Its seal is how many items the page has.
const PageAck item.Button = "pageack"

// linesOnPage is how many items a page names.
const linesOnPage = 10

// A Listed is an item in a message that names several. It is zero if the chat may not see the item.
type Listed struct {
	Item    item.Item
	CardURL string // empty if it has no card, or its chat has no links
}

// line names the item, with a link to its card or else to GitHub.
func (l Listed) line() telegram.HTML {
	if l.Item.ID == "" {
		return "🔒 Something that this chat may not see"
	}
	summary := Summarize(l.Item)
	title := telegram.Link(cmp.Or(l.CardURL, summary.URL), oneLine(summary.Title, 60))
	return telegram.Join(" · ", oneLine(summary.Where(), 50), title)
}

// A PageLine is one of a page's items.
type PageLine struct {
	Listed
	Waits bool // for an answer
}

// Page asks someone to answer for some urgent items. In a group it mentions them.
func Page(to item.Addressee, lines []PageLine, inPrivate bool, now time.Time) Card {
	var waiting, answered []telegram.HTML
	for _, line := range lines {
		if line.Waits {
			waiting = append(waiting, "• "+line.line())
		} else {
			answered = append(answered, telegram.Join(" · ", "• "+line.line(), answerTo(line.Item, now)))
		}
	}
	shown := slices.Concat(waiting, answered)
	shown = append(shown[:min(len(shown), linesOnPage)], andMore(linesOnPage, len(shown)))
	if len(waiting) == 0 {
		return Card{Text: "☑️ This page needs no answer now\n" + telegram.Join("\n", shown...)}
	}
	ack := telegram.Button{Label: "🙋 Ack", Data: Data{Button: PageAck, Seal: strconv.Itoa(len(lines))}.String()}
	return Card{
		Text:    pageHeading(to, len(waiting), inPrivate) + "\n" + telegram.Join("\n", shown...),
		Buttons: [][]telegram.Button{{ack}},
	}
}

func pageHeading(to item.Addressee, waiting int, inPrivate bool) telegram.HTML {
	needs := count(waiting, "urgent item needs", "urgent items need")
	switch {
	case to.Final:
		return "🚨 " + telegram.Bold("Nobody answered. "+needs+" someone")
	case to.Person == 0:
		return "🚨 " + telegram.Bold("Nobody on call can be reached. "+needs+" someone")
	case inPrivate:
		return "🚨 " + telegram.Bold(needs+" you")
	default:
		return "🚨 " + telegram.Bold(needs) + " " + telegram.Mention(to.Person, cmp.Or(to.Login, "you"))
	}
}

// answerTo says who has answered for an item, if that is known.
func answerTo(it item.Item, now time.Time) telegram.HTML {
	if it.ID == "" {
		return ""
	}
	if ack := it.Acknowledged(now); ack != nil {
		return "acknowledged by " + name(ack.By.Name)
	}
	return "see its card"
}

// ParsePageSeal reads the seal of [PageAck]. What is not a number counts as zero.
func ParsePageSeal(seal string) int {
	n, _ := strconv.ParseUint(seal, 10, 31)
	return int(n)
}

// OldPage answers a press on a page that stands for nothing that waits.
var OldPage = Answer{Text: "This page is out of date. The cards show what still waits."}

// PageAcknowledged answers a press on a page that has acknowledged n items.
func PageAcknowledged(n int) Answer {
	if n == 0 {
		return OldPage
	}
	return Answer{Text: "You are on it. Nobody else is paged for " + count(n, "item", "items").Visible() + "."}
}

// escalationLines say who has been tried, and who is next. They mention nobody.
//
//	📟 Paged ada, cy · Skipped bob (away)
//	Next: ada at 09:20
func (v view) escalationLines() telegram.HTML {
	e := v.item.Escalation
	if !e.IsUnanswered() {
		return ""
	}
	var paged, skipped []string
	for _, step := range e.Steps {
		switch {
		case step.Final, step.Result == item.StepPending:
		case step.WasSent():
			paged = appendOnce(paged, WhoIsPaged(step.Addressee))
		default:
			skipped = appendOnce(skipped, WhoIsPaged(step.Addressee)+" ("+stepResults[step.Result]+")")
		}
	}
	tried := telegram.Join(" · ", prefixed("Paged ", nameList(paged)), prefixed("Skipped ", nameList(skipped)))
	var next telegram.HTML
	switch last := e.LastStep(); {
	case last.Final:
		next = "Nobody answered."
	case last.Result == item.StepPending:
		next = "Paging " + name(WhoIsPaged(last.Addressee))
	case last.Result == "":
		next = "Paging whoever is on call"
	default:
		at := e.Due.In(v.policy.Zone).Format(" at 15:04")
		next = "Next: " + name(WhoIsPaged(item.Addressee{Login: e.Next})) + telegram.Escape(at)
	}
	return "📟 " + telegram.Join("\n", tried, next)
}

func appendOnce(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}

// nameList lists the first few of some names.
func nameList(names []string) telegram.HTML {
	var shown []telegram.HTML
	for _, n := range names[:min(len(names), listedPeople)] {
		shown = append(shown, name(n))
	}
	return telegram.Join(" ", telegram.Join(", ", shown...), andMore(len(shown), len(names)))
}

// WhoIsPaged returns an addressee as plain text.
func WhoIsPaged(to item.Addressee) string {
	switch {
	case to.Login != "":
		return to.Login
	case to.Person != 0:
		return "whoever pressed Rerun"
	default:
		return "the group"
	}
}

var stepResults = map[item.StepResult]string{
	item.StepPending:     "still to be paged",
	item.StepInPrivate:   "paged in private",
	item.StepInGroup:     "paged in the group",
	item.StepAway:        "away",
	item.StepUnreachable: "cannot be reached",
}

// EscalationStep returns a step as plain text, as in "bob: paged in private".
func EscalationStep(step item.EscalationStep) string {
	switch {
	case step.Person != 0 || !step.WasSent():
		return WhoIsPaged(step.Addressee) + ": " + stepResults[step.Result]
	case step.Final:
		return "the group: told that nobody answered"
	default:
		return "the group: paged, as nobody on call could be"
	}
}

// EscalationEnd says, as plain text, how an item's escalation ended.
func EscalationEnd(it item.Item) string {
	if ack := it.Triage.Ack; ack != nil && !ack.At.Before(it.Escalation.Began) && !ack.At.After(it.Escalation.Ended) {
		return ack.By.Name + " pressed Ack"
	}
	return "somebody answered, or it stopped being urgent"
}

// awayLines say which of those whose turn it is are away.
func (v view) awayLines() telegram.HTML {
	var logins []string
	for _, turn := range v.item.Turns(v.now) {
		logins = appendOnce(logins, turn.Person)
	}
	var lines []telegram.HTML
	for _, login := range logins {
		person, _ := v.policy.Team.Find(login)
		if absence, away := v.policy.AbsenceOf(person.Telegram, v.now); away {
			lines = append(lines, "🌴 "+name(person.GitHub)+" is away until "+formatTime(absence.Until, v.policy))
		}
	}
	return telegram.Join("\n", lines[:min(len(lines), listedPeople)]...)
}
