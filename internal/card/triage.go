package card

import (
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file has the questions of the buttons that sort a thread out.

func askClose(v view, p *item.Prompt) telegram.HTML {
	switch {
	case v.item.Kind != item.KindIssue:
		return boldQuestion("Close %s?", v.target())
	case !p.Proposed.IsZero():
		return boldQuestion("Close %s?", v.target()) + " It counts as completed."
	default:
		return boldQuestion("Close %s?", v.target()) + " Choose the reason."
	}
}

func askSpam(v view, p *item.Prompt) telegram.HTML {
	author := name(v.item.Thread.Header.Author.Login)
	if p.Choice != item.AllSpam {
		question := boldQuestion("Close %s by %s as spam, and lock it?", v.target(), author)
		if len(p.Others) == 0 {
			return question
		}
		return question + telegram.Format(" %s has %s.", author, count(len(p.Others), "other open item", "other open items"))
	}
	names := []string{v.item.Ref().String()}
	for _, other := range p.Others {
		names = append(names, other.String())
	}
	question := boldQuestion("Close these %s by %s as spam, and lock them?", count(len(names), "thread", "threads"), author)
	return question + "\n" + telegram.Escape(strings.Join(names, ", "))
}

func askRequestChanges(_ view, p *item.Prompt) telegram.HTML {
	return telegram.Format("✍️ %s, reply to this card with the changes that you want. You will see it here before it is posted.",
		name(p.By.Name))
}

func askAssign(v view, _ *item.Prompt) telegram.HTML {
	return boldQuestion("Assign %s to whom?", v.target())
}

func askLabel(v view, p *item.Prompt) telegram.HTML {
	switch labels := p.Labels; {
	case p.Reading:
		return "⏳ Reading the labels…"
	case labels.Failure != item.Reason{}:
		return "⚠️ Could not read the labels: " + oneLine(Reason(labels.Failure), 200)
	case len(labels.Names) == 0:
		return "🏷 " + oneLine(v.item.Repo.Name, 150) + " has no labels."
	default:
		return boldQuestion("Add or remove which label?")
	}
}

func labelChangeLabel(change item.LabelChange) string {
	if change.Remove {
		return "➖ " + telegram.Cut(change.Name, maxLabelLength)
	}
	return "➕ " + telegram.Cut(change.Name, maxLabelLength)
}
