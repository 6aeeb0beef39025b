package card

import (
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func stormTitle(item.Item) string { return "Summary" }

func stormFace(v view) face {
	s := v.Storm
	waiting := count(s.Total(), "item is", "items are") + " waiting without a card"
	asked := lead("Some wait for ", v.mention(s.Addressees()))
	f := face{icon: "🌊", notice: telegram.Join("\n", waiting, asked)}
	if len(s.Groups) == 0 {
		return f
	}
	f.about = waiting
	unlisted := s.Total()
	for _, p := range s.Groups[:min(len(s.Groups), 3*item.ListedGroups)] {
		f.lines = append(f.lines, "• "+telegram.Join(": ", name(repoName(p.Repo)), count(p.Count, wordingOf(p.Kind).one, wordingOf(p.Kind).many)))
		unlisted -= p.Count
	}
	f.lines = append(f.lines, more(0, unlisted), asked, "\nOpen a few below, or pick from /inbox.")
	return f
}

func pileLabel(s *item.Storm, key string) string {
	for _, p := range s.Groups {
		if p.Key() == key {
			repo := repoName(p.Repo)
			withoutOwner := repo[strings.Index(repo, "/")+1:]
			return strings.TrimSpace(telegram.Cut(withoutOwner, 24) + " " + wordingOf(p.Kind).many)
		}
	}
	return ""
}
