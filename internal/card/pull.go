package card

import (
	"fmt"
	"slices"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// pullLines shows a pull request's size, checks and reviews, as far as they are known.
func pullLines(t *item.Thread) []telegram.HTML {
	var size, head telegram.HTML
	if s := t.Size; !s.At.IsZero() {
		size = telegram.Escape(fmt.Sprintf("+%d −%d in ", s.Added, s.Removed)) + count(s.Files, "file", "files")
	}
	if t.Refs.Head != "" {
		head = shortSHA(t.Refs.Head) + " → " + name(t.Refs.Base)
	}
	lines := []telegram.HTML{telegram.Join(" · ", size, head)}
	c, known := t.HeadChecks()
	if !known {
		return lines
	}
	lines = slices.Concat(lines, checkLines(c), failedCheckLines(t))
	lines = append(lines,
		prefixed("👍 Approved by ", reviewers(c.Approvers, c.Reviews)),
		prefixed("✋ Changes asked by ", reviewers(c.Objectors, c.Reviews)))
	if t.Header.Ended != "" {
		return lines
	}
	return append(lines, blockerLines(c.Blockers, t.Refs.Base)...)
}

func checkLines(c item.Checks) []telegram.HTML {
	switch {
	case !c.Unreadable:
		return []telegram.HTML{checksLine(c)}
	case len(c.Failed) > 0 || c.Pending > 0:
		return []telegram.HTML{checksLine(c), "❔ Could not read the other checks"}
	default:
		return []telegram.HTML{"❔ Could not read the checks"}
	}
}

// checksLine sums up the checks. If only their overall state is known, it gives no numbers.
func checksLine(c item.Checks) telegram.HTML {
	switch {
	case len(c.Failed) > 0:
		return "🔴 Checks failing" + prefixed(": ", shortList(c.Failed))
	case c.Overall && c.Pending > 0:
		return "🟡 Checks pending"
	case c.Overall && c.Passed > 0:
		return "🟢 Checks passed"
	case c.Overall && c.Versions.Rollup != item.NoRollup:
		return "⚪ No checks failing or pending"
	case c.Pending > 0:
		return "🟡 " + count(c.Pending, "check", "checks") + " pending"
	case c.Passed > 0:
		return "🟢 " + count(c.Passed, "check", "checks") + " passed"
	case c.Skipped > 0:
		return "⚪ " + count(c.Skipped, "check", "checks") + " skipped"
	default:
		return "⚪ No checks"
	}
}

// reviewers lists the first three logins, and marks the reviews that are outdated or may not count.
func reviewers(logins []string, reviews item.Reviews) telegram.HTML {
	var shown []telegram.HTML
	for _, login := range logins[:min(len(logins), 3)] {
		var marks []telegram.HTML
		if slices.Contains(reviews.Outdated, login) {
			marks = append(marks, "an older commit")
		}
		if slices.Contains(reviews.Uncounted, login) {
			marks = append(marks, "does not count")
		}
		if slices.Contains(reviews.Unverified, login) {
			marks = append(marks, "may not count")
		}
		entry := name(login)
		if len(marks) > 0 {
			entry += " (" + telegram.Join("; ", marks...) + ")"
		}
		shown = append(shown, entry)
	}
	return telegram.Join(" ", telegram.Join(", ", shown...), andMore(len(shown), len(logins)))
}

func blockerLines(b item.Blockers, base string) (lines []telegram.HTML) {
	if b.Conflicts {
		lines = append(lines, "⚠️ It has conflicts")
	}
	if b.Behind {
		lines = append(lines, "⛔ It is behind "+name(base)+", and must be brought up to date")
	}
	if b.Stacked {
		lines = append(lines, "⛔ The pull requests below it in its stack must be merged first")
	}
	if b.NeedsChanges {
		lines = append(lines, "⛔ The request for changes blocks the merge")
	}
	if b.NeedsApproval {
		lines = append(lines, "⛔ It needs an approving review")
	}
	if len(b.NeedsChecks) > 0 {
		lines = append(lines, "⛔ Required checks have not passed: "+shortList(b.NeedsChecks))
	}
	if b.OtherRule {
		lines = append(lines, "⛔ It is blocked by a rule of "+name(base)+", such as a required review or check")
	}
	return lines
}

func askApprove(v view, _ *item.Prompt) telegram.HTML {
	return boldQuestion("Approve %s at %s?", v.target(), shortSHA(v.item.Thread.Refs.Head))
}

func askAllow(v view, _ *item.Prompt) telegram.HTML {
	t := v.item.Thread
	changes, known := t.HeadWorkflows()
	if !known {
		changes = item.WorkflowChanges{Partial: true}
	}
	return boldQuestion("Run the workflows of %s at %s?", v.target(), shortSHA(t.Refs.Head)) +
		" They will run the fork's code." + prefixed("\n", workflowWarning(changes))
}
