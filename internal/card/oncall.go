package card

import (
	"strconv"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file has the answers to /oncall and /away, and the notice of a handoff.

// The answers that never vary.
const (
	NoRotation telegram.HTML = "There is no rotation, so an urgent card sounds once. " +
		"To have one, list its people as <code>oncall.people</code> in the settings."
	OnCallUsage telegram.HTML = "Write <code>/oncall bob 2d</code> to hand over for a time, " +
		"<code>/oncall reset</code> to take that back, or <code>/oncall test</code> to try an escalation."
	NoLength                      = "That does not say for how long, so nothing was changed. " + OnCallUsage
	NoOverride      telegram.HTML = "Nothing has been handed over, so nothing was changed."
	PracticeStarted telegram.HTML = "🧪 A practice card is coming to the main chat. It pages whoever is on call."
	AwayUsage       telegram.HTML = "Write <code>/away 14d</code> to hear nothing for a time. /away off ends it sooner."
	NotAway         telegram.HTML = "You are not away, so nothing was changed."
	Back            telegram.HTML = "👋 You are back. If anything waits for you, a digest follows."
)

// BadArgument says what is wrong with a command, and how to write it.
func BadArgument(problem string, usage telegram.HTML) telegram.HTML {
	return Reply(problem) + ", so nothing was changed. " + usage
}

// NotAPerson answers /oncall with a login that is nobody's.
func NotAPerson(login string) telegram.HTML {
	return BadArgument(strconv.Quote(login)+" is not the GitHub login of any of the people", OnCallUsage)
}

// Rotation answers /oncall. pagedFirst is who stands in while the person on call is away.
func Rotation(shifts []item.Shift, pagedFirst string, zone *time.Location) telegram.HTML {
	policy := item.Policy{Zone: zone}
	awayNote := func(shift item.Shift) telegram.HTML {
		if shift.AwayUntil.IsZero() {
			return ""
		}
		return " (away until " + formatTime(shift.AwayUntil, policy) + ")"
	}
	present := shifts[0]
	until := formatTime(present.Until, policy) + awayNote(present)
	lines := []telegram.HTML{"📟 " + telegram.Bold(name(present.Login)) + " is on call until " + until}
	if present.Override {
		lines = append(lines, "This was handed over. /oncall reset takes it back.")
	}
	if !strings.EqualFold(pagedFirst, present.Login) {
		lines = append(lines, "Pages go first to "+name(WhoIsPaged(item.Addressee{Login: pagedFirst}))+".")
	}
	var next []telegram.HTML
	for _, shift := range shifts[1:] {
		next = append(next, formatTime(shift.From, policy)+" · "+name(shift.Login)+awayNote(shift))
	}
	return telegram.Join("\n\n", telegram.Join("\n", lines...), "Next:\n"+telegram.Join("\n", next...))
}

// Away confirms an absence.
func Away(absence item.Absence, isSoleUser bool, zone *time.Location) telegram.HTML {
	effect := telegram.HTML("Your turns stay, and you are not notified, mentioned or paged.")
	switch {
	case isSoleUser && absence.All:
		effect = "Cards come without a sound, urgent ones too."
	case isSoleUser:
		effect = "Only urgent cards make a sound. Add <code>all</code> to silence those too."
	}
	return "🌴 You are away until " + formatTime(absence.Until, item.Policy{Zone: zone}) + ". " + effect + " /away off ends it."
}

// A HandoffNotice tells someone that they are on call.
type HandoffNotice struct {
	To        item.Person
	Shift     item.Shift // the present one, which is somebody else's if they are away
	InPrivate bool
	Urgent    []Listed // the urgent items that are open
}

// Handoff draws the notice, with its times in now's zone.
func Handoff(n HandoffNotice, now time.Time) Card {
	who := telegram.HTML("You are")
	if !n.InPrivate {
		who = telegram.Mention(n.To.Telegram, n.To.GitHub) + " is"
	}
	heading := "📟 " + who + " on call until " + formatTime(n.Shift.Until, item.Policy{Zone: now.Location()}) + "."
	if !strings.EqualFold(n.Shift.Login, n.To.GitHub) {
		heading = "📟 " + who + " on call while " + name(n.Shift.Login) + " is away."
	}
	if len(n.Urgent) == 0 && n.InPrivate {
		return Card{Text: heading + " Nothing urgent is open in your chats."}
	}
	var lines []telegram.HTML
	for _, entry := range n.Urgent[:min(len(n.Urgent), linesOnPage)] {
		var note telegram.HTML
		if ack := entry.Item.Acknowledged(now); ack != nil {
			note = "acknowledged by " + name(ack.By.Name)
		}
		lines = append(lines, telegram.Join(" · ", "• "+entry.line(), note))
	}
	urgent := prefixed("<b>Urgent, and still open</b>\n", telegram.Join("\n", lines...))
	return Card{Text: telegram.Join("\n", telegram.Join("\n\n", heading, urgent), andMore(linesOnPage, len(n.Urgent)))}
}
