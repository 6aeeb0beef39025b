package card

import (
	"slices"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func stormTitle(item.Item) string { return "Summary" }

func stormContent(v view) content {
	s := v.item.Storm
	waiting := count(s.Total(), "item is", "items are") + " waiting without a card"
	asked := prefixed("Some wait for ", v.mention(s.Addressees()))
	c := content{icon: "🌊", notice: telegram.Join("\n", waiting, asked)}
	if len(s.Groups) == 0 {
		return c
	}
	c.subtitle = waiting
	unlisted := s.Total()
	for _, group := range s.Groups[:min(len(s.Groups), item.ListedGroups)] {
		nouns := wordingOf(group.Kind)
		c.lines = append(c.lines, "• "+telegram.Join(": ", name(repoName(group.Repo)), count(group.Count, nouns.one, nouns.many)))
		unlisted -= group.Count
	}
	c.lines = append(c.lines, andMore(0, unlisted), busiestAuthorsLine(s), asked)
	c.lines = append(c.lines, prefixed("\n", v.sampleLines(s)), "\n/inbox lists them all.")
	return c
}

// byAuthor groups items by who opened them. An item that is not a thread is a group of its
// own. The smallest groups come first, and of equal ones the oldest.
func byAuthor(items []item.Item) [][]item.Item {
	var groups [][]item.Item
	places := map[string]int{}
	for _, it := range items {
		key := string(it.ID)
		if it.Thread != nil {
			key = it.Thread.Header.Author.Login
		}
		if _, known := places[key]; !known {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], it)
	}
	slices.SortStableFunc(groups, func(a, b []item.Item) int { return len(a) - len(b) })
	return groups
}

// busiestAuthorsLine names those who have opened the most, as in "40 by octocat, 3 by hubot".
func busiestAuthorsLine(s *item.Storm) telegram.HTML {
	const listed, busyFrom = 3, 3
	var authors []telegram.HTML
	for _, items := range slices.Backward(byAuthor(s.Sample)) {
		if len(items) < busyFrom || len(authors) == listed {
			break
		}
		opened := item.Count{N: len(items), AtLeast: len(s.Sample) < s.Total()}
		authors = append(authors, number(opened)+" by "+name(items[0].Thread.Header.Author.Login))
	}
	return prefixed("👤 ", telegram.Join(", ", authors...))
}

// sampleLines names a few of the items: one for each author before a second of any, and the
// least busy authors first. So one person's flood cannot bury another's report.
func (v view) sampleLines(s *item.Storm) telegram.HTML {
	const listed = 5
	groups := byAuthor(s.Sample)
	var lines []telegram.HTML
	for round := range listed {
		for _, items := range groups {
			if round < len(items) && len(lines) < listed {
				summary := Summarize(items[round])
				lines = append(lines, iconOf(items[round], v.now)+" "+telegram.Link(summary.URL, oneLine(summary.Title, 60)))
			}
		}
	}
	return telegram.Join("\n", lines...)
}

// groupLabel names one of a summary's groups on its button, as in "shop issues".
func groupLabel(s *item.Storm, key string) string {
	for _, group := range s.Groups {
		if group.Key() == key {
			repo := repoName(group.Repo)
			withoutOwner := repo[strings.Index(repo, "/")+1:]
			return strings.TrimSpace(telegram.Cut(withoutOwner, 24) + " " + wordingOf(group.Kind).many)
		}
	}
	return ""
}
