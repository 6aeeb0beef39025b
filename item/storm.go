package item

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// A Storm is the summary that stands in one chat for the items that arrived
// faster than their cards could be sent. It is pager's own bookkeeping, changed
// in the write that folds or opens an item, so it needs no merging.
type Storm struct {
	Chat   int64        `json:"chat,omitempty"`
	Since  time.Time    `json:"since"`  // when the oldest of the present piles began
	Grown  time.Time    `json:"grown"`  // when an item was last added
	Groups []StormGroup `json:"groups"` // the confidential last, and otherwise the largest first
}

// A StormGroup is the folded items of one repository and kind.
type StormGroup struct {
	Repo         string `json:"repo"`
	Kind         Kind   `json:"kind"`
	Count        int    `json:"count"`
	Silent       int    `json:"silent,omitempty"` // how many of them make no sound
	Confidential bool   `json:"confidential,omitempty"`
	// Addressees counts, by lower-case login, those of them that wait for one person.
	Addressees map[string]int `json:"addressees,omitempty"`
}

// ListedGroups is how many piles the summary shows, each with a button.
const ListedGroups = 8

// Key tells the pile from the others.
func (p StormGroup) Key() string { return p.Repo + " " + string(p.Kind) + ";" }

// NewStorm returns a chat's summary while nothing is folded.
func NewStorm(chat int64) Item {
	it := Item{Routing: Routing{Chat: chat}}
	return it.Apply(Signal{Kind: KindStorm, Facts: Facts{Storm: &Storm{Chat: chat}}}, nil)
}

// Add returns the storm with change.Count added to that pile.
func (s Storm) Add(change StormGroup, now time.Time) *Storm {
	if len(s.Groups) == 0 {
		s.Since = now
	}
	if change.Count > change.Silent {
		s.Grown = now
	}
	s.Groups = slices.Clone(s.Groups)
	if i := slices.IndexFunc(s.Groups, func(p StormGroup) bool { return p.Key() == change.Key() }); i >= 0 {
		p := &s.Groups[i]
		p.Count, p.Silent, p.Confidential = p.Count+change.Count, p.Silent+change.Silent, p.Confidential || change.Confidential
		p.Addressees = mergeMaps(p.Addressees, change.Addressees, func(a, b int) int { return a + b })
		maps.DeleteFunc(p.Addressees, func(_ string, n int) bool { return n <= 0 })
	} else {
		s.Groups = append(s.Groups, change)
	}
	s.Groups = slices.DeleteFunc(s.Groups, func(p StormGroup) bool { return p.Count <= 0 })
	slices.SortFunc(s.Groups, func(a, b StormGroup) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Key(), b.Key())) })
	public := s.Public().Groups
	s.Groups = slices.Concat(public, slices.DeleteFunc(s.Groups, func(p StormGroup) bool { return !p.Confidential }))
	return &s
}

// Move returns the storm with an item counted in another pile, because its
// repository has a new name or privacy. That is no news.
func (s Storm) Move(from, to StormGroup) *Storm {
	moved := s.Add(from, s.Grown)
	if i := slices.IndexFunc(moved.Groups, func(p StormGroup) bool { return p.Key() == to.Key() }); i >= 0 {
		moved.Groups[i].Confidential = to.Confidential
	}
	moved = moved.Add(to, s.Grown)
	moved.Since, moved.Grown = s.Since, s.Grown
	return moved
}

// Public returns the storm without what a public chat must not be told of.
func (s Storm) Public() *Storm {
	s.Groups = slices.DeleteFunc(slices.Clone(s.Groups), func(p StormGroup) bool { return p.Confidential })
	return &s
}

// Total is how many items are folded.
func (s Storm) Total() (n int) {
	for _, p := range s.Groups {
		n += p.Count
	}
	return n
}

// Addressees returns the sorted logins of the people whom folded items wait for.
func (s Storm) Addressees() (logins []string) {
	for _, p := range s.Groups {
		logins = slices.AppendSeq(logins, maps.Keys(p.Addressees))
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}

func (s Storm) key(Repo) string   { return fmt.Sprint(s.Chat) }
func (s Storm) merge(Storm) Storm { return s }
func (Storm) url(Repo) string     { return "" }

func (s Storm) need(_ Item, now time.Time) Need {
	if len(s.Groups) == 0 {
		return Need{Ended: true, Reason: Because(ReasonNothingFolded)}
	}
	days := now.Sub(s.Since) / day
	need := Need{
		Open: true, Reason: Because(ReasonFoldedItems),
		Silent: !slices.ContainsFunc(s.Groups, func(p StormGroup) bool { return p.Count > p.Silent }),
		Next:   Wake{s.Since.Add((days + 1) * day), StepLater},
		newest: Stamp{At: s.Grown}.version(), newestNews: NewsRequest,
		parts: []part{{key: fmt.Sprint(s.Since.Unix(), " day ", int(days)), news: NewsAlarm}},
	}
	for _, login := range s.Addressees() {
		need.parts = append(need.parts, part{key: login + " is_asked", news: NewsRequest, whom: login})
	}
	return need
}

func (s Storm) buttons(Item) []Offer {
	var offers []Offer
	for _, p := range s.Groups[:min(len(s.Groups), ListedGroups)] {
		offers = append(offers, Offer{Button: Unfold, Choice: p.Key()})
	}
	return offers
}
