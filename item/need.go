package item

import (
	"slices"
	"strings"
	"time"
)

// A Need is what an item asks of people, before their presses are counted.
type Need struct {
	Open          bool   // it needs a person
	Ended         bool   // GitHub has closed it, which is more than a last word
	Urgent        bool   // it goes first, and sounds even in quiet hours
	Silent        bool   // its card makes no sound
	OnlyMergeLeft bool   // a maintainer has the last word, and only Merge is left
	Reason        Reason // why it is open, or why not
	Next          Wake   // when this changes by itself

	// What is waiting comes in two shapes. Facts that replace each other, such
	// as comments, are told by the newest one's rank. Facts that stand side by
	// side, such as alerts, are parts.
	newest     Version
	newestNews News    // how much a newer rank matters
	allClear   Version // the newest fact that ended an alarm; whatever follows is a new one
	parts      []part
}

type part struct {
	key  string
	news News
	whom string // the person or team that it asks, with which its key then begins
}

// News is how much has happened since someone looked.
type News int

// Each degree of news does what the ones before it do.
const (
	NewsNone     News = iota
	NewsMinor         // more of the same: it overrides Done
	NewsRequest       // someone asks: it overrides Later, and may sound a notice
	NewsSeparate      // a matter that Ignore did not cover
	NewsAlarm         // it brings a new card, even over a live one
)

// Seen is what was waiting when someone looked.
type Seen struct {
	Newest Version  `json:"newest,omitzero"`
	Parts  []string `json:"parts,omitempty"` // sorted
}

// Need says what the item asks of people at now.
func (it Item) Need(now time.Time) Need {
	need := it.kindFacts().need(it, now)
	if p := it.Dialogue.Prompt; p != nil && !p.Proposed.IsZero() && !need.Ended {
		need.Open, need.Reason = true, Because(ReasonProposal)
		need.parts = append(need.parts, part{key: "proposal " + p.Proposed.Format(time.RFC3339Nano), news: NewsAlarm})
	}
	switch it.Routing.Level {
	case LevelDrop:
		if it.Routing.Unwatched {
			return Need{Ended: need.Ended, Reason: Because(ReasonUnwatched)}
		}
		if it.Routing.Unreadable {
			return Need{Ended: need.Ended, Reason: Because(ReasonUnreadable)}
		}
		return Need{Ended: need.Ended, Reason: Because(ReasonDroppedByRule)}
	case LevelPage:
		need.Urgent, need.Silent = false, false
	case LevelSilent:
		need.Urgent, need.Silent = false, true
	case LevelUrgent:
		need.Urgent, need.Silent = true, false
		need.parts = append(need.parts, part{key: "urgent", news: NewsAlarm})
	}
	need.Urgent = need.Urgent && need.Open
	return need
}

// Seen returns all that is waiting.
func (n Need) Seen() Seen { return n.seen(NewsMinor) }

// seen returns what is waiting that would be news of at least the given degree.
func (n Need) seen(least News) Seen {
	seen := Seen{Newest: n.allClear}
	if n.newestNews >= least {
		seen.Newest = n.newest
	}
	for _, p := range n.parts {
		if p.news >= least {
			seen.Parts = append(seen.Parts, p.key)
		}
	}
	slices.Sort(seen.Parts)
	return seen
}

// NewsSince weighs what is waiting now that was not in seen.
func (n Need) NewsSince(seen Seen) News {
	news := n.PartsSince(seen)
	if n.newest.after(seen.Newest) {
		news = max(news, n.newestNews)
	}
	if n.Open && n.allClear.after(seen.Newest) {
		news = NewsAlarm
	}
	return news
}

// PartsSince is like [Need.NewsSince], but weighs only matters of their own,
// such as an alert or a request to one person, and not the talk around them.
func (n Need) PartsSince(seen Seen) News {
	news := NewsNone
	for _, p := range n.parts {
		if _, known := slices.BinarySearch(seen.Parts, p.key); !known {
			news = max(news, p.news)
		}
	}
	return news
}

// AddressesSomeoneNew reports whether someone is asked now who was not in seen.
func (n Need) AddressesSomeoneNew(seen Seen) bool {
	return slices.ContainsFunc(n.parts, func(p part) bool {
		return p.whom != "" && !slices.ContainsFunc(seen.Parts, func(key string) bool { return strings.HasPrefix(key, p.whom+" ") })
	})
}
