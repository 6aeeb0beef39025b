package card

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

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
	tally := func(verb item.Verb, words string) telegram.HTML {
		if ended[verb] == 0 {
			return ""
		}
		return count(ended[verb], words, words)
	}
	f.settled = telegram.Join(", ", tally(item.Merged, "merged"), tally(item.Closed, "closed"), tally(item.Moved, "moved to another card"))
	return f
}

// refusals says why each listed pull request was not merged by an action.
func (v view) refusals(outcome item.Outcome) telegram.HTML {
	if len(outcome.Refused) == 0 {
		return ""
	}
	var lines []telegram.HTML
	for _, b := range v.Dependency.Listed() {
		if reason, refused := outcome.Refused[b.Key()]; refused {
			lines = append(lines, text(fmt.Sprint(b.Repo.Name, "#", b.Number, ": ", reason), 140))
		}
	}
	return lead("\n", telegram.Join("\n", lines...))
}

func askMergeGreen(v view, _ *item.Prompt) telegram.HTML {
	return sure("Merge %s where the checks are green?", text(v.Summary().Title, 100)) +
		" That covers only the " + count(len(v.Dependency.Listed()), "pull request", "pull requests") + " above."
}

// DependenciesTopic names the topic that updates share when each repository has its own.
const DependenciesTopic = "Dependency updates"
