package card

import (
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

func askAssign(v view, _ *item.Prompt) telegram.HTML {
	return boldQuestion("Assign %s to whom?", v.target())
}

func askLabel(v view, p *item.Prompt) telegram.HTML {
	switch labels := p.Labels; {
	case labels == nil:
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
