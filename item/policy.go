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

// Route returns the verdict of the first rule that matches the item. The names
// are all that its repository has had.
func (p Policy) Route(it Item, names []string) Routing {
	subject, onGitHub := it.kindFacts().(githubFacts)
	if !onGitHub || it.Kind.IsOwn() {
		return it.Routing
	}
	if !Matches(p.Repos, names...) {
		return Routing{Level: LevelDrop, Unwatched: true}
	}
	var v Routing
	traits := subject.traits()
	if i := slices.IndexFunc(p.Rules, func(r Rule) bool { return r.matches(it.Kind, names, traits) }); i >= 0 {
		r := p.Rules[i]
		v = Routing{Rule: i + 1, Level: r.Level, Explicit: r.isExplicit(it.Kind), Chat: r.Chat, Topic: r.Topic}
		if it.Kind == KindPull && IsUpdater(traits.Author) && r.matches(KindDependency, names, Traits{Author: traits.Author, Bot: true}) {
			v.Explicit = false // the update's card stands for it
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
