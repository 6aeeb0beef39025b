package card

import (
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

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
		f.lines = append(f.lines, "• "+telegram.Join(": ", name(p.Repo), count(p.Count, nouns[p.Kind].one, nouns[p.Kind].many)))
		unlisted -= p.Count
	}
	f.lines = append(f.lines, more(0, unlisted), asked, "\nOpen a few below, or pick from /inbox.")
	return f
}

func pileLabel(s *item.Storm, key string) string {
	for _, p := range s.Groups {
		if p.Key() == key {
			return strings.TrimSpace(telegram.Cut(p.Repo[strings.Index(p.Repo, "/")+1:], 24) + " " + nouns[p.Kind].many)
		}
	}
	return ""
}
