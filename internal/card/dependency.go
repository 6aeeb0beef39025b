package card

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func dependencyTitle(it item.Item) string { return it.Dependency.First().Name }

func dependencyContent(v view) content {
	d := v.item.Dependency
	c := content{icon: "📦", subtitle: "dependency update", lines: []telegram.HTML{riskLine(d.Open())}}
	for _, pull := range d.Listed() {
		c.lines = append(c.lines, updatePullLine(pull))
	}
	c.lines = append(c.lines, andMore(len(d.Listed()), len(d.Open())))

	ended := map[item.Verb]int{}
	for _, pull := range d.Pulls {
		ended[pull.Ended]++
	}
	endedAs := func(verb item.Verb, words string) telegram.HTML {
		if ended[verb] == 0 {
			return ""
		}
		return count(ended[verb], words, words)
	}
	c.resolution = telegram.Join(", ",
		endedAs(item.Merged, "merged"),
		endedAs(item.Closed, "closed"),
		endedAs(item.Moved, "moved to another card"),
	)
	return c
}

// riskLine says whether an update is a major one, or for security. Of an unknown size it says nothing.
func riskLine(pulls []item.UpdatePull) telegram.HTML {
	var sizes []item.UpdateSize
	var security telegram.HTML
	for _, pull := range pulls {
		sizes = append(sizes, pull.Change.Size)
		if pull.Change.Security {
			security = "🛡 " + telegram.Bold("Security fix")
		}
	}
	return telegram.Join(" · ", security, updateSizes[item.WorstSize(sizes)])
}

var updateSizes = map[item.UpdateSize]telegram.HTML{
	item.SizeMajor: "⚠️ <b>Major update</b>",
	item.SizeMinor: "Minor update",
}

var checkStates = map[item.CheckState]telegram.HTML{
	item.ChecksFailing: "🔴 checks failing",
	item.ChecksPending: "🟡 checks pending",
	item.ChecksPassed:  "🟢 checks passed",
	item.ChecksAbsent:  "⚪ no checks",
}

// updatePullLine names a pull request, and below it says, for example, "4.17.21 → 5.0.0 · 🔴 checks failing".
func updatePullLine(pull item.UpdatePull) telegram.HTML {
	link := telegram.Link(pull.URL, oneLine(fmt.Sprint(pull.Repo.Name, "#", pull.Number), 100))
	var versions telegram.HTML
	if pull.Change.From != "" {
		versions = name(pull.Change.From) + " → " + name(pull.Change.To)
	}
	facts := telegram.Join(" · ", versions, checkStates[pull.CheckState()])
	return "• " + link + " at " + shortSHA(pull.Head) + prefixed("\n└ ", facts)
}

// mergedCount says how many of an update's pull requests are merged, or returns "" if it has none.
func mergedCount(t item.Tally) string {
	if t.Total == 0 {
		return ""
	}
	merged := fmt.Sprintf("%d of %d merged", t.Merged, t.Total)
	if t.Queued == 0 {
		return merged
	}
	return fmt.Sprintf("%s, %d queued", merged, t.Queued)
}

func refusedPull(pull item.RefusedPull) string { return pull.Name + ": " + Reason(pull.Reason) }

// refusedPullLines says why each listed pull request was not merged by an action.
func (v view) refusedPullLines(action item.Action) telegram.HTML {
	var lines []telegram.HTML
	for _, pull := range v.item.RefusedPulls(action) {
		lines = append(lines, oneLine(refusedPull(pull), 140))
	}
	return prefixed("\n", telegram.Join("\n", lines...))
}

func askMergeUpdate(v view, p *item.Prompt) telegram.HTML {
	return boldQuestion("Merge %s where the checks are green?", oneLine(dependencyTitle(v.item), 100)) +
		" That covers only the " + count(len(v.item.Dependency.Listed()), "pull request", "pull requests") + " above." +
		methodLine(p)
}

// DependenciesTopic names the topic that all dependency updates share in the layout by repository.
const DependenciesTopic = "Dependency updates"
