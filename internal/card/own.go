package card

import (
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file draws the items that are about pager itself.

func troubleFace(v view) face {
	f, failed := face{icon: "🩹"}, v.Trouble.Failed()
	if len(failed) == 0 {
		return f
	}
	newest := failed[len(failed)-1]
	if v.Trouble.Flow == "" {
		f.lines = []telegram.HTML{
			"It cannot read the records of " + count(len(failed), "item", "items") + ", such as " + telegram.Code(newest.Run) + ".",
			"Each starts afresh at its next news. Look on GitHub for anything that was waiting, and check the disk.",
		}
		return f
	}
	f.about = count(len(failed), "run", "runs")
	f.lines = []telegram.HTML{telegram.Quote(text(newest.Error, 400)), telegram.Code("pager runs show " + newest.Run)}
	return f
}

func stormFace(v view) face {
	s := v.Storm
	waiting := count(s.Total(), "item is", "items are") + " waiting without a card"
	f := face{icon: "🌊", notice: waiting}
	if len(s.Piles) == 0 {
		return f
	}
	f.about = waiting
	unlisted := s.Total()
	for _, p := range s.Piles[:min(len(s.Piles), 3*item.ListedPiles)] {
		f.lines = append(f.lines, "• "+name(p.Repo)+": "+count(p.Count, kindOf(p.Kind).one, kindOf(p.Kind).many))
		unlisted -= p.Count
	}
	f.lines = append(f.lines, more(0, unlisted), "\nOpen a few below, or pick from /inbox.")
	return f
}

func pileLabel(s *item.Storm, key string) string {
	for _, p := range s.Piles {
		if p.Key() == key {
			return telegram.Cut(p.Repo[strings.Index(p.Repo, "/")+1:], 24) + " " + kindOf(p.Kind).many
		}
	}
	return ""
}

func tokenFace(v view) face {
	t := v.Token
	state := "It expires on " + when(t.Expires, v.policy) + "."
	switch {
	case t.Refused:
		state = "GitHub refuses it, so nothing that needs it works."
	case t.LastDay(v.now):
		state = "⚠️ This is its last day. " + state
	}
	return face{icon: "🔑", lines: []telegram.HTML{state, "Make a new token, put it in the settings and restart pager."}}
}
