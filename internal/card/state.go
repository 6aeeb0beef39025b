package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// settled says how an item that needs nobody came to that.
func (v view) settled(f face) telegram.HTML {
	if f.settled == "" || v.Routing.Level == item.LevelDrop {
		return text(sentence(Reason(v.Need(v.now).Reason)), 200)
	}
	return f.settled
}

// aside returns the icon and the line of an item that was put aside.
func (v view) aside() (telegram.HTML, []telegram.HTML) {
	by := name(v.Triage.Snooze.By.Name)
	switch v.Triage.Snooze.Button {
	case item.Later:
		return "⏰", []telegram.HTML{telegram.Format("Put aside by %s until %s", by, when(v.Triage.Snooze.Until, v.policy))}
	case item.Ignore:
		return "🔕", []telegram.HTML{"Ignored by " + by}
	default:
		return "✅", []telegram.HTML{"Done, says " + by}
	}
}

func (v view) acknowledged() telegram.HTML {
	if ack := v.Acknowledged(v.now); ack != nil && v.Status(v.now) == item.StatusOpen {
		return telegram.Format("🙋 %s is on it", name(ack.By.Name))
	}
	return ""
}

func (v view) question(p *item.Prompt) telegram.HTML {
	if p == nil {
		return ""
	}
	question := wordings[p.Button].ask(v, p)
	if p.Proposed.IsZero() {
		return question
	}
	return telegram.Join("\n", "💡 The control repository proposes:", telegram.Quote(telegram.Markdown(p.Text, 1000)), question)
}

// sure returns a question that Confirm answers.
func sure(format telegram.HTML, args ...telegram.HTML) telegram.HTML {
	return "❓ " + telegram.Bold(telegram.Format(format, args...))
}

func askLater(view, *item.Prompt) telegram.HTML { return sure("When should this come back?") }
