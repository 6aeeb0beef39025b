package card

import (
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
	for _, group := range s.Groups[:min(len(s.Groups), 3*item.ListedGroups)] {
		nouns := wordingOf(group.Kind)
		c.lines = append(c.lines, "• "+telegram.Join(": ", name(repoName(group.Repo)), count(group.Count, nouns.one, nouns.many)))
		unlisted -= group.Count
	}
	c.lines = append(c.lines, andMore(0, unlisted), asked, "\nOpen a few below, or pick from /inbox.")
	return c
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
