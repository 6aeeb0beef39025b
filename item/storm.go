package item

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// A Storm is a storm summary: one card that stands in for the items that arrived in a
// chat faster than their own cards could be sent. Such items are "folded". The summary
// holds only counts, and package records knows which items they are.
//
// No signal changes it. Its counts change in the write that folds or unfolds an item.
type Storm struct {
	Chat   int64        `json:"chat,omitempty"`
	Since  time.Time    `json:"since"`  // when the summary was last empty
	Grown  time.Time    `json:"grown"`  // when an item that is not silent was last added
	Groups []StormGroup `json:"groups"` // the confidential last, and otherwise the largest first
	// GrownFor says, by [Turn.Person], when an item that sounds for that person was last added.
	GrownFor map[string]time.Time `json:"grown_for,omitempty"`

	// Sample has some or all of the folded items, for the card to name. It is never stored, but
	// read for each render, so that the summary keeps no title that has been withdrawn.
	Sample []Item `json:"-"`
}

// A StormGroup is the folded items of one repository and kind.
type StormGroup struct {
	Repo         string `json:"repo"`
	Kind         Kind   `json:"kind"`
	Count        int    `json:"count"`
	Silent       int    `json:"silent,omitempty"`    // how many of them make no sound
	Addressed    int    `json:"addressed,omitempty"` // how many sound, and wait only for particular people
	Confidential bool   `json:"confidential,omitempty"`
	// Addressees says, by lower-case login, how many of them wait for that person.
	Addressees map[string]int `json:"addressees,omitempty"`
}

// ListedGroups is how many groups the summary shows, each with a button.
const ListedGroups = 8

// Key tells the group from the others. It is in an index and is Unfold's choice, so its
// spelling must never change.
func (g StormGroup) Key() string { return g.Repo + " " + string(g.Kind) + ";" }

// forAnyone returns how many of the group's items sound, and are anyone's turn.
func (g StormGroup) forAnyone() int { return g.Count - g.Silent - g.Addressed }

// NewStorm returns a chat's summary while nothing is folded.
func NewStorm(chat int64) Item {
	it := Item{Routing: Routing{Chat: chat}}
	return it.Apply(Signal{Kind: KindStorm, Facts: Facts{Storm: &Storm{Chat: chat}}}, nil)
}

// Add returns the summary with the counts of change added to the group of the same key.
// Negative counts take items out, and a group that becomes empty is removed.
func (s Storm) Add(change StormGroup, now time.Time) *Storm {
	if len(s.Groups) == 0 {
		s.Since = now
		s.GrownFor = nil
	}
	if isNews := change.Count > 0 && change.Count > change.Silent; isNews {
		s.Grown = now
		s.GrownFor = s.grownBy(change, now)
	}
	s.Groups = slices.Clone(s.Groups)
	if i := s.indexOf(change.Key()); i >= 0 {
		s.Groups[i] = s.Groups[i].plus(change)
	} else {
		s.Groups = append(s.Groups, change)
	}
	s.Groups = slices.DeleteFunc(s.Groups, func(g StormGroup) bool { return g.Count <= 0 })
	slices.SortFunc(s.Groups, compareGroups)
	return &s
}

// grownBy returns what GrownFor is once items that sound have been added.
func (s Storm) grownBy(added StormGroup, now time.Time) map[string]time.Time {
	grown := map[string]time.Time{}
	maps.Copy(grown, s.GrownFor)
	for login := range added.Addressees {
		grown[login] = now
	}
	if added.forAnyone() > 0 {
		grown[Anyone] = now
	}
	return grown
}

func (s Storm) indexOf(key string) int {
	return slices.IndexFunc(s.Groups, func(g StormGroup) bool { return g.Key() == key })
}

func (g StormGroup) plus(change StormGroup) StormGroup {
	g.Count += change.Count
	g.Silent += change.Silent
	g.Addressed += change.Addressed
	g.Confidential = g.Confidential || change.Confidential
	g.Addressees = mergeMaps(g.Addressees, change.Addressees, func(a, b int) int { return a + b })
	maps.DeleteFunc(g.Addressees, func(_ string, n int) bool { return n <= 0 })
	return g
}

// compareGroups gives the order of [Storm.Groups].
func compareGroups(a, b StormGroup) int {
	switch {
	case a.Confidential == b.Confidential:
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Key(), b.Key()))
	case a.Confidential:
		return 1
	default:
		return -1
	}
}

// Move returns the summary with an item counted in another group, because its repository
// has a new name or privacy. from has the counts to take out, as negative numbers.
// A move is no news, so the summary's times stay as they are.
func (s Storm) Move(from, to StormGroup) *Storm {
	moved := s.Add(from, s.Grown)
	if i := moved.indexOf(to.Key()); i >= 0 {
		moved.Groups[i].Confidential = to.Confidential
	}
	moved = moved.Add(to, s.Grown)
	moved.Since = s.Since
	moved.Grown = s.Grown
	moved.GrownFor = s.GrownFor
	return moved
}

// Public returns the summary without what a public chat must not be told of.
func (s Storm) Public() *Storm {
	s.Groups = slices.DeleteFunc(slices.Clone(s.Groups), func(g StormGroup) bool { return g.Confidential })
	return &s
}

// Total is how many items are folded.
func (s Storm) Total() (n int) {
	for _, g := range s.Groups {
		n += g.Count
	}
	return n
}

// Addressees returns the sorted logins of the people whom folded items wait for.
func (s Storm) Addressees() (logins []string) {
	for _, g := range s.Groups {
		logins = slices.AppendSeq(logins, maps.Keys(g.Addressees))
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}

// key is hashed into the item's id, so its spelling must never change.
func (s Storm) key(Repo) string   { return fmt.Sprint(s.Chat) }
func (s Storm) merge(Storm) Storm { return s }
func (Storm) url(Repo) string     { return "" }

// need builds the keys of parts, whose spelling must never change: see [part].
func (s Storm) need(_ Item, now time.Time) Need {
	if len(s.Groups) == 0 {
		return Need{Ended: true, Reason: Because(ReasonNothingFolded)}
	}
	days := now.Sub(s.Since) / day
	need := Need{
		Open:       true,
		Reason:     Because(ReasonFoldedItems),
		Silent:     !slices.ContainsFunc(s.Groups, func(g StormGroup) bool { return g.Count > g.Silent }),
		Next:       Wake{At: s.Since.Add((days + 1) * day), Step: StepLater},
		newest:     Stamp{At: s.Grown}.version(),
		newestNews: NewsRequest,
	}
	// This key changes every day, which brings the summary back as a new card.
	need.addPart(fmt.Sprint(s.Since.Unix(), " day ", int(days)), NewsAlarm)
	if slices.ContainsFunc(s.Groups, func(g StormGroup) bool { return g.Count > g.Addressed }) {
		sounds := slices.ContainsFunc(s.Groups, func(g StormGroup) bool { return g.forAnyone() > 0 })
		need.Turns = append(need.Turns, s.turnOf(Anyone, sounds))
	}
	for _, login := range s.Addressees() {
		need.parts = append(need.parts, part{key: login + " is_asked", news: NewsRequest, addressee: login})
		_, hasGrown := s.GrownFor[login]
		turn := s.turnOf(login, hasGrown && !need.Silent)
		need.Turns = append(need.Turns, turn)
		if hasGrown {
			need.parts = append(need.parts, part{key: login + " " + turn.Key, news: NewsRequest, addressee: login})
		}
	}
	return need
}

// turnOf returns the one turn that stands for all of a person's, or anyone's, in the folded
// items. It is a new turn whenever more of those are folded.
func (s Storm) turnOf(person string, sounds bool) Turn {
	turn := Turn{Person: person, Reason: TurnOther, Key: "folded " + s.GrownFor[person].Format(time.RFC3339Nano)}
	if !sounds {
		turn.Level = LevelSilent
	}
	return turn
}

// buttons builds what goes into seals, whose spelling must never change: see [Offer].
func (s Storm) buttons(Item) []Offer {
	var offers []Offer
	for _, g := range s.Groups[:min(len(s.Groups), ListedGroups)] {
		offers = append(offers, Offer{Button: Unfold, Choice: g.Key()})
	}
	return offers
}
