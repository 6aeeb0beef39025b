package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

var mergeMethods = map[string]struct {
	label string
	does  telegram.HTML
}{
	item.MergeCommit: {label: "Merge commit", does: "It makes a merge commit."},
	item.Squash:      {label: "Squash", does: "It squashes the commits into one."},
	item.Rebase:      {label: "Rebase", does: "It rebases the commits."},
}

// methodLine says how a prompt's Confirm would merge.
func methodLine(p *item.Prompt) telegram.HTML {
	switch {
	case p.Reading:
		return "\n⏳ Reading the merge methods…"
	case p.Merge != nil && p.Merge.Queue:
		return "\nIt goes through the merge queue."
	case p.Choice == "":
		return "\nIt uses the first method that is allowed: merge commit, squash or rebase."
	default:
		return "\n" + mergeMethods[p.Choice].does
	}
}

func askMerge(v view, p *item.Prompt) telegram.HTML {
	t := v.item.Thread
	question := boldQuestion("Merge %s at %s into %s?", v.target(), shortSHA(t.Refs.Head), name(t.Refs.Base))
	return question + checksWarning(t) + methodLine(p)
}

func checksWarning(t *item.Thread) telegram.HTML {
	c, known := t.HeadChecks()
	switch {
	case !known:
		return " Its checks are not known yet. It merges only if none is failing or pending."
	case c.Unreadable:
		return " Its checks could not be read. It merges only if none is failing or pending."
	case len(c.Failed) > 0:
		return " ⚠️ Checks are failing."
	case c.Pending > 0:
		return " ⚠️ Checks are still pending."
	default:
		return ""
	}
}

func askMergeWhenGreen(v view, p *item.Prompt) telegram.HTML {
	refs := v.item.Thread.Refs
	return boldQuestion("Merge %s at %s into %s when its checks are green?", v.target(), shortSHA(refs.Head), name(refs.Base)) +
		" A push or a failure ends the wait." + methodLine(p)
}

// autoMergeLines shows a Merge when green that is waiting, if there is one.
func (v view) autoMergeLines() telegram.HTML {
	action := v.item.ActiveAutoMerge(v.now)
	if action == nil || action.Failure != (item.Reason{}) { // its outcome is about to follow
		return ""
	}
	line := telegram.Format("⏳ Will merge %s for %s when its checks are green",
		shortSHA(v.item.Thread.Refs.Head), name(action.By.Name))
	return line + prefixed(" · ", name(Choice(action.Button, action.Choice))) + waitingLine(*action)
}
