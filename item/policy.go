package item

import (
	"maps"
	"slices"
	"time"
)

// A Policy is the settings that decide what pages, whom and where.
type Policy struct {
	Options
	Team  Team
	Rules []Rule
	Repos []string // patterns of the repositories to watch; none means any
	Bots  []string // patterns of further logins that are bots
	// UpdateBots are patterns of further logins whose pull requests are dependency updates.
	UpdateBots []string
	Chat       int64         // the main chat
	Grace      time.Duration // see [Routing.Grace]
	Zone       *time.Location
	OnCall     OnCall
	Digest     ClockTime // in each person's own time zone
	// Absences come from the records, not the settings. Only those who need them fill them in.
	Absences []Absence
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

// A Routing is what the settings say about one item: how loudly it pages, and where.
type Routing struct {
	Rule  int   `json:"rule,omitempty"` // the rule that matched, counted from 1; zero if none did
	Level Level `json:"level,omitempty"`
	// Explicit is set when the rule pages for something that it names, such as an author
	// or a branch. Only such a rule pages for what is quiet by default. So a rule for a
	// whole repository does not page for every bot and every branch in it.
	Explicit bool  `json:"explicit,omitempty"`
	Chat     int64 `json:"chat,omitempty"` // zero is the main chat
	Topic    int64 `json:"topic,omitempty"`
	// Shared is set for an item that has an owner, and may go to a shared chat all the same.
	Shared bool `json:"shared,omitempty"`
	// These two say why the level is [LevelDrop] when no rule has dropped the item.
	Unwatched  bool `json:"unwatched,omitempty"`  // the settings do not name its repository
	Unreadable bool `json:"unreadable,omitempty"` // pager cannot read its repository

	Grace time.Duration `json:"grace,omitempty"` // how long a red workflow may wait for its rerun

	// ByReason has the turns that an earlier rule decides, in place of Rule and Level.
	ByReason map[TurnReason]Ruling `json:"by_reason,omitempty"`
}

// A Ruling is what one rule says about a turn.
type Ruling struct {
	Rule  int   `json:"rule"` // counted from 1
	Level Level `json:"level,omitempty"`
}

func (r Routing) rulingFor(reason TurnReason) Ruling {
	if ruling, found := r.ByReason[reason]; found {
		return ruling
	}
	return Ruling{Rule: r.Rule, Level: r.Level}
}

// DropsAll reports whether the settings drop the item, whichever turns it has.
func (r Routing) DropsAll() bool {
	if r.Unreadable {
		return true
	}
	for _, ruling := range r.ByReason {
		if ruling.Level != LevelDrop {
			return false
		}
	}
	return r.Level == LevelDrop
}

func (r Routing) whyDropped() Reason {
	switch {
	case r.Unwatched:
		return Because(ReasonUnwatched)
	case r.Unreadable:
		return Because(ReasonUnreadable)
	default:
		return Because(ReasonDroppedByRule)
	}
}

// Route returns the item's routing, by the first rule that matches each turn. repoNames
// are all the names that its repository has had. pager's own items keep the routing they have.
func (p Policy) Route(it Item, repoNames []string) Routing {
	facts, fromGitHub := it.kindFacts().(githubFacts)
	if !fromGitHub || it.Kind.IsOwn() {
		return it.Routing
	}
	if it.IsOwned() {
		return p.routeOwned(it, p.routeByRules(it.Kind, []string{it.Repo.Name}, facts.traits()))
	}
	if !Matches(p.Repos, repoNames...) {
		return Routing{Level: LevelDrop, Unwatched: true}
	}
	routing := p.routeByRules(it.Kind, repoNames, facts.traits())
	if routing.Chat == p.Chat {
		routing.Chat = 0
	}
	if it.Kind == KindWorkflow {
		routing.Grace = p.Grace
	}
	return routing
}

func (p Policy) routeByRules(kind Kind, repoNames []string, traits Traits) Routing {
	traits.Bot = p.Identify(Actor{Login: traits.Author, Bot: traits.Bot}).Bot
	var byReason map[TurnReason]Ruling
	for i, rule := range p.Rules {
		if !rule.matches(kind, repoNames, traits) {
			continue
		}
		if rule.Reason != nil {
			byReason = withRuling(byReason, rule.Reason, Ruling{Rule: i + 1, Level: rule.Level})
			continue
		}
		routing := Routing{Rule: i + 1, Level: rule.Level, Explicit: rule.isExplicit(kind), Chat: rule.Chat, Topic: rule.Topic}
		// An updater's pull request is also part of a dependency update. If the rule
		// matches that too, the update's card is enough.
		isUpdate := kind == KindPull && p.IsUpdater(traits.Author)
		if isUpdate && rule.matches(KindDependency, repoNames, Traits{Author: traits.Author, Bot: true}) {
			routing.Explicit = false
		}
		routing.ByReason = byReason
		return routing
	}
	return Routing{ByReason: byReason}
}

// withRuling adds a ruling for those of the reasons that have none yet.
func withRuling(earlier map[TurnReason]Ruling, reasons []TurnReason, ruling Ruling) map[TurnReason]Ruling {
	rulings := map[TurnReason]Ruling{}
	for _, reason := range reasons {
		rulings[reason] = ruling
	}
	maps.Copy(rulings, earlier)
	return rulings
}
