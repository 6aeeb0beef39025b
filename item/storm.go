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
	Chat  int64     `json:"chat,omitempty"`
	Since time.Time `json:"since"` // when the oldest of the present piles began
	Grown time.Time `json:"grown"` // when an item was last added
	Piles []Pile    `json:"piles"` // the confidential last, and otherwise the largest first
}

// A Pile is the folded items of one repository and kind.
type Pile struct {
	Repo         string `json:"repo"`
	Kind         Kind   `json:"kind"`
	Count        int    `json:"count"`
	Silent       int    `json:"silent,omitempty"` // how many of them make no sound
	Confidential bool   `json:"confidential,omitempty"`
	// Asked counts, by lower-case login, those of them that wait for one person.
	Asked map[string]int `json:"asked,omitempty"`
}

// ListedPiles is how many piles the summary shows, each with a button.
const ListedPiles = 8

// Key tells the pile from the others.
func (p Pile) Key() string { return p.Repo + " " + string(p.Kind) + ";" }

// NewStorm returns a chat's summary while nothing is folded.
func NewStorm(chat int64) Item {
	it := Item{Verdict: Verdict{Chat: chat}}
	return it.Apply(Signal{Kind: KindStorm, Facts: Facts{Storm: &Storm{Chat: chat}}}, nil)
}

// Add returns the storm with change.Count added to that pile.
func (s Storm) Add(change Pile, now time.Time) *Storm {
	if len(s.Piles) == 0 {
		s.Since = now
	}
	if change.Count > change.Silent {
		s.Grown = now
	}
	s.Piles = slices.Clone(s.Piles)
	if i := slices.IndexFunc(s.Piles, func(p Pile) bool { return p.Key() == change.Key() }); i >= 0 {
		p := &s.Piles[i]
		p.Count, p.Silent, p.Confidential = p.Count+change.Count, p.Silent+change.Silent, p.Confidential || change.Confidential
		p.Asked = mergeMaps(p.Asked, change.Asked, func(a, b int) int { return a + b })
		maps.DeleteFunc(p.Asked, func(_ string, n int) bool { return n <= 0 })
	} else {
		s.Piles = append(s.Piles, change)
	}
	s.Piles = slices.DeleteFunc(s.Piles, func(p Pile) bool { return p.Count <= 0 })
	slices.SortFunc(s.Piles, func(a, b Pile) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Key(), b.Key())) })
	public := s.Public().Piles
	s.Piles = slices.Concat(public, slices.DeleteFunc(s.Piles, func(p Pile) bool { return !p.Confidential }))
	return &s
}

// Move returns the storm with an item counted in another pile, because its
// repository has a new name or privacy. That is no news.
func (s Storm) Move(from, to Pile) *Storm {
	moved := s.Add(from, s.Grown)
	if i := slices.IndexFunc(moved.Piles, func(p Pile) bool { return p.Key() == to.Key() }); i >= 0 {
		moved.Piles[i].Confidential = to.Confidential
	}
	moved = moved.Add(to, s.Grown)
	moved.Since, moved.Grown = s.Since, s.Grown
	return moved
}

// Public returns the storm without what a public chat must not be told of.
func (s Storm) Public() *Storm {
	s.Piles = slices.DeleteFunc(slices.Clone(s.Piles), func(p Pile) bool { return p.Confidential })
	return &s
}

// Total is how many items are folded.
func (s Storm) Total() (n int) {
	for _, p := range s.Piles {
		n += p.Count
	}
	return n
}

// Asked returns the sorted logins of the people whom folded items wait for.
func (s Storm) Asked() (logins []string) {
	for _, p := range s.Piles {
		logins = slices.AppendSeq(logins, maps.Keys(p.Asked))
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}

func (s Storm) key(Repo) string    { return fmt.Sprint(s.Chat) }
func (s Storm) merge(Storm) Storm  { return s }
func (Storm) summary(Repo) Summary { return Summary{Title: "Summary"} }

func (s Storm) need(_ Item, now time.Time) Need {
	if len(s.Piles) == 0 {
		return Need{Over: true, Reason: "all its items have been opened or have settled"}
	}
	days := now.Sub(s.Since) / day
	need := Need{
		Open: true, Reason: "items are waiting without a card",
		Silent: !slices.ContainsFunc(s.Piles, func(p Pile) bool { return p.Count > p.Silent }),
		Next:   Wake{s.Since.Add((days + 1) * day), StepLater},
		newest: Stamp{At: s.Grown}.rank(), newestNews: Call,
		parts: []part{{key: fmt.Sprint(s.Since.Unix(), " day ", int(days)), news: Alarm}},
	}
	for _, login := range s.Asked() {
		need.parts = append(need.parts, part{key: login + " is asked", news: Call, whom: login})
	}
	return need
}

func (s Storm) deeds(Item) []Offer {
	var offers []Offer
	for _, p := range s.Piles[:min(len(s.Piles), ListedPiles)] {
		offers = append(offers, Offer{Button: Unfold, Choice: p.Key()})
	}
	return offers
}
