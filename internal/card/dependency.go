package card

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func dependencyTitle(it item.Item) string { return it.Dependency.First().Name }

func dependencyFace(v view) face {
	d := v.Dependency
	f := face{icon: "📦", about: "dependency update"}
	for _, b := range d.Listed() {
		f.lines = append(f.lines, "• "+telegram.Link(b.URL, text(fmt.Sprint(b.Repo.Name, "#", b.Number), 100))+" at "+commit(b.Head))
	}
	f.lines = append(f.lines, more(len(d.Listed()), len(d.Open())))

	ended := map[item.Verb]int{}
	for _, b := range d.Pulls {
		ended[b.Ended]++
	}
	endedAs := func(verb item.Verb, words string) telegram.HTML {
		if ended[verb] == 0 {
			return ""
		}
		return count(ended[verb], words, words)
	}
	f.settled = telegram.Join(", ", endedAs(item.Merged, "merged"), endedAs(item.Closed, "closed"), endedAs(item.Moved, "moved to another card"))
	return f
}

// tally says how many of an update's pull requests are merged, or returns "" for none at all.
func tally(t item.Tally) string {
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

// refusals says why each listed pull request was not merged by an action.
func (v view) refusals(action item.Action) telegram.HTML {
	var lines []telegram.HTML
	for _, pull := range v.RefusedPulls(action) {
		lines = append(lines, text(refusedPull(pull), 140))
	}
	return lead("\n", telegram.Join("\n", lines...))
}

func askMergeGreen(v view, _ *item.Prompt) telegram.HTML {
	return sure("Merge %s where the checks are green?", text(dependencyTitle(v.Item), 100)) +
		" That covers only the " + count(len(v.Dependency.Listed()), "pull request", "pull requests") + " above."
}

// DependenciesTopic names the topic that updates share when each repository has its own.
const DependenciesTopic = "Dependency updates"
