package item

import (
	"slices"
	"time"
)

// A Policy is the settings that decide what pages, whom and where.
type Policy struct {
	Options
	Team  Team
	Rules []Rule
	Repos []string // patterns of the repositories to watch; none means any
	Chat  int64    // the main chat
	Grace time.Duration
	Zone  *time.Location
}

// Now returns the time in the people's zone.
func (p Policy) Now() time.Time { return time.Now().In(p.Zone) }

// Chats returns the main chat and those that rules name.
func (p Policy) Chats() []int64 {
	chats := []int64{p.Chat}
	for _, r := range p.Rules {
		if r.Chat != 0 && !slices.Contains(chats, r.Chat) {
			chats = append(chats, r.Chat)
		}
	}
	return chats
}

// Judge returns the verdict of the first rule that matches the item. The names
// are all that its repository has had.
func (p Policy) Judge(it Item, names []string) Verdict {
	subject, onGitHub := it.subject().(remote)
	if !onGitHub {
		return it.Verdict // no rule can hide pager's own troubles
	}
	if !Matches(p.Repos, names...) {
		return Verdict{Level: LevelDrop, Unwatched: true}
	}
	var v Verdict
	traits := subject.traits()
	if i := slices.IndexFunc(p.Rules, func(r Rule) bool { return r.matches(it.Kind, names, traits) }); i >= 0 {
		r := p.Rules[i]
		v = Verdict{Rule: i + 1, Level: r.Level, Named: r.names(it.Kind), Chat: r.Chat, Topic: r.Topic}
		if it.Kind == KindPull && IsUpdater(traits.Author) && r.matches(KindDependency, names, Traits{Author: traits.Author, Bot: true}) {
			v.Named = false // the update's card stands for it
		}
	}
	if v.Chat == p.Chat {
		v.Chat = 0
	}
	if it.Kind == KindWorkflow {
		v.Grace = p.Grace
	}
	return v
}
