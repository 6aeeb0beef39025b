package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file has the lines that a card of any kind can have.

// settledLine says why the item needs nobody. It prefers the resolution that the item's
// kind gave, unless it is a rule that settled the item.
func (v view) settledLine(resolution telegram.HTML) telegram.HTML {
	if resolution == "" || v.item.Routing.DropsAll() {
		return oneLine(capitalize(Reason(v.item.Need(v.now).Reason)), 200)
	}
	return resolution
}

// snoozeLines says who pressed Later, Ignore or Done. Each line has its button's icon,
// unless the title has that.
func (v view) snoozeLines() []telegram.HTML {
	snoozes := v.item.Snoozes(v.now)
	titleHasIcon := len(snoozes) == 1 && v.item.Status(v.now) != item.StatusOpen
	var lines []telegram.HTML
	for _, snooze := range snoozes[max(0, len(snoozes)-listedPeople):] {
		line := v.snoozeLine(snooze)
		if !titleHasIcon {
			line = name(wordings[snooze.Button].icon) + " " + line
		}
		lines = append(lines, line)
	}
	return lines
}

func (v view) snoozeLine(snooze item.Snooze) telegram.HTML {
	by := name(snooze.By.Name)
	switch snooze.Button {
	case item.Later:
		return telegram.Format("Put aside by %s until %s", by, formatTime(snooze.Until, v.policy))
	case item.Ignore:
		return "Ignored by " + by
	}
	if v.item.Status(v.now) == item.StatusOpen { // it still waits for somebody else
		return by + " is done with their part"
	}
	return "Done, says " + by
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

func askLater(v view, p *item.Prompt) telegram.HTML {
	if p.Choice != "" {
		return askForEveryone("Later ("+Choice(p.Button, p.Choice)+")")(v, p)
	}
	return boldQuestion("When should this come back?")
}

// askForEveryone returns the question to someone who snoozes an item that waits only for others.
func askForEveryone(pressed string) func(view, *item.Prompt) telegram.HTML {
	return func(_ view, p *item.Prompt) telegram.HTML {
		return boldQuestion("It is not your turn, %s. %s for everyone?", name(p.By.Name), name(pressed))
	}
}
