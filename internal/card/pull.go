package card

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// pullLines shows a pull request's size, checks and reviews, as far as they are known.
func pullLines(t *item.Thread) []telegram.HTML {
	var size, head telegram.HTML
	if s := t.Size; !s.At.IsZero() {
		size = telegram.Escape(fmt.Sprintf("+%d −%d in ", s.Added, s.Removed)) + count(s.Files, "file", "files")
	}
	if t.Code.Head != "" {
		head = commit(t.Code.Head) + " → " + name(t.Code.Base)
	}
	lines := []telegram.HTML{telegram.Join(" · ", size, head)}
	if c, known := t.HeadChecks(); known {
		lines = append(lines, checks(c), lead("👍 Approved by ", few(c.Approvers)), lead("✋ Changes asked by ", few(c.Objectors)))
		if c.Conflicts {
			lines = append(lines, "⚠️ It has conflicts")
		}
	}
	return lines
}

func checks(c item.Checks) telegram.HTML {
	switch {
	case len(c.Failed) > 0:
		return "🔴 Checks failing: " + few(c.Failed)
	case c.Pending > 0:
		return "🟡 " + count(c.Pending, "check", "checks") + " pending"
	case c.Passed > 0:
		return "🟢 " + count(c.Passed, "check", "checks") + " passed"
	default:
		return ""
	}
}

func askApprove(v view, _ *item.Prompt) telegram.HTML {
	return sure("Approve %s at %s?", v.target(), commit(v.Thread.Code.Head))
}

func askMerge(v view, _ *item.Prompt) telegram.HTML {
	question := sure("Merge %s at %s into %s?", v.target(), commit(v.Thread.Code.Head), name(v.Thread.Code.Base))
	switch c, known := v.Thread.HeadChecks(); {
	case !known:
		return question + " Its checks are not known yet."
	case len(c.Failed) > 0:
		return question + " ⚠️ Checks are failing."
	case c.Pending > 0:
		return question + " ⚠️ Checks are still pending."
	default:
		return question
	}
}

func askAllow(v view, _ *item.Prompt) telegram.HTML {
	return sure("Run the workflows of %s at %s?", v.target(), commit(v.Thread.Code.Head)) + " They will run the fork's code."
}
