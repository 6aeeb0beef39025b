package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file has the lines that a card of any kind can have.

// settledLine says why the item needs nobody. It prefers the resolution that the item's
// kind gave, unless it is a rule that settled the item.
func (v view) settledLine(resolution telegram.HTML) telegram.HTML {
	if resolution == "" || v.item.Routing.Level == item.LevelDrop {
		return oneLine(capitalize(Reason(v.item.Need(v.now).Reason)), 200)
	}
	return resolution
}

// snoozeLine says who pressed Later, Ignore or Done.
func (v view) snoozeLine() (icon, line telegram.HTML) {
	snooze := v.item.Triage.Snooze
	by := name(snooze.By.Name)
	switch snooze.Button {
	case item.Later:
		return "⏰", telegram.Format("Put aside by %s until %s", by, formatTime(snooze.Until, v.policy))
	case item.Ignore:
		return "🔕", "Ignored by " + by
	default:
		return "✅", "Done, says " + by
	}
}

func (v view) ackLine() telegram.HTML {
	if ack := v.item.Acknowledged(v.now); ack != nil && v.item.Status(v.now) == item.StatusOpen {
		return telegram.Format("🙋 %s is on it", name(ack.By.Name))
	}
	return ""
}

// promptLines shows the question that waits for an answer, if there is one.
func (v view) promptLines(p *item.Prompt) telegram.HTML {
	if p == nil {
		return ""
	}
	question := wordings[p.Button].ask(v, p)
	if p.Proposed.IsZero() {
		return question
	}
	return telegram.Join("\n", "💡 The control repository proposes:", telegram.Quote(telegram.Markdown(p.Text, 1000)), question)
}

// boldQuestion formats a question that the card's buttons answer.
func boldQuestion(format telegram.HTML, args ...telegram.HTML) telegram.HTML {
	return "❓ " + telegram.Bold(telegram.Format(format, args...))
}

// target names the item in a question, as in "acme/shop#12".
func (v view) target() telegram.HTML { return oneLine(v.item.Repo.Name+ref(v.item), 150) }

func askLater(view, *item.Prompt) telegram.HTML { return boldQuestion("When should this come back?") }
