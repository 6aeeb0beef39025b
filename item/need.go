package item

import (
	"slices"
	"strings"
	"time"
)

// A Need says whether an item needs a person, and what is waiting for them. It is worked
// out from the facts each time, and takes no account of snoozes: [Item.Status] does that.
//
// A Need is also how pager tells what is new. Whenever a card is shown, sounds or is
// snoozed, [Need.Seen] is stored. Later [Need.NewsSince] compares with that.
type Need struct {
	Open          bool   // it needs a person
	Ended         bool   // it is over, such as a closed issue; one that has only been answered is not
	Urgent        bool   // it goes first, and sounds even in quiet hours
	Silent        bool   // its card makes no sound
	OnlyMergeLeft bool   // a maintainer has approved, and nothing but Merge is left
	Reason        Reason // why it is open, or why not
	Next          Wake   // when the need changes by itself

	// Turns says whose turn it is. An open need without any is anyone's: see [Item.Turns].
	Turns []Turn

	// What is waiting comes in two shapes.
	//
	// Some facts replace each other, such as the outsiders' comments on an issue. Only
	// the newest matters, so one version stands for them all.
	newest     Version
	newestNews News // how much it matters when that version grows
	// allClear is the newest fact that ended an alarm, such as a green run. If the need
	// is open and this has grown, it is a new alarm rather than more of the old one.
	allClear Version
	// Other facts stand side by side, such as two security alerts. Each is a part.
	parts []part
}

// A part is one of several things that wait side by side. It is news for as long as
// its key is not in the [Seen] that it is compared with.
//
// Keys are stored, and are in the seals of Later, Ignore and Done. So the spelling of a
// key must never change: items would page again, and buttons already sent would be refused.
type part struct {
	key  string
	news News // how much it matters when the part is new
	// addressee is the person or team that the part asks for, if any. The key must then
	// begin with the addressee and a space.
	addressee string
}

func (n *Need) addPart(key string, news News) {
	n.parts = append(n.parts, part{key: key, news: news})
}

// openFor opens the need. Of several reasons the last one given is shown.
func (n *Need) openFor(reason Reason) {
	n.Open = true
	n.Reason = reason
}

// News is how much has happened to an item since a [Seen] was taken.
type News int

// Each degree of news also does what the ones before it do.
const (
	NewsNone     News = iota
	NewsMinor         // more of the same, such as another red run: it overrides Done
	NewsRequest       // someone asks, as in a comment: it overrides Later, and may sound a notice
	NewsSeparate      // a separate matter, such as another alert: it overrides Ignore
	NewsAlarm         // a new alarm, such as red again after green: it brings a new card
)

// Seen is what was waiting at one moment. For an issue with an unanswered comment
// that mentions Ann, it is:
//
//	Newest  the comment's version
//	Parts   "ann mentioned[the comment's version]"
//
// A later comment by an outsider has a greater version, and a mention of Bob is a part
// that is not listed. Either is news. An edit of the title is neither, so it is not.
//
// A Seen is printed into seals with fmt.Sprint, so it must keep exactly these fields.
type Seen struct {
	Newest Version  `json:"newest,omitzero"`
	Parts  []string `json:"parts,omitempty"` // the parts' keys, sorted
}

// Need returns the item's need at now: what its facts call for, as changed by its routing.
func (it Item) Need(now time.Time) Need {
	need := it.kindFacts().need(it, now)
	if prompt := it.Dialogue.Prompt; prompt.isProposal() && !need.Ended {
		need.openFor(Because(ReasonProposal))
		need.addPart("proposal "+prompt.Proposed.Format(time.RFC3339Nano), NewsAlarm)
	}
	switch it.Routing.Level {
	case LevelDrop:
		return Need{Ended: need.Ended, Reason: it.Routing.whyDropped()}
	case LevelPage:
		need.Urgent, need.Silent = false, false
	case LevelSilent:
		need.Urgent, need.Silent = false, true
	case LevelUrgent:
		need.Urgent, need.Silent = true, false
		need.addPart("urgent", NewsAlarm) // an item that becomes urgent gets a new card
	}
	need.Urgent = need.Urgent && need.Open
	return need
}

// Seen returns all that is waiting.
func (n Need) Seen() Seen { return n.seenAtLeast(NewsMinor) }

// seenAtLeast returns only what would be news of the given degree or more.
func (n Need) seenAtLeast(degree News) Seen {
	seen := Seen{Newest: n.allClear}
	if n.newestNews >= degree {
		seen.Newest = n.newest
	}
	for _, p := range n.parts {
		if p.news >= degree {
			seen.Parts = append(seen.Parts, p.key)
		}
	}
	slices.Sort(seen.Parts)
	return seen
}

// NewsSince returns the greatest news among what is waiting now and was not in seen.
func (n Need) NewsSince(seen Seen) News {
	if n.Open && n.allClear.after(seen.Newest) {
		return NewsAlarm
	}
	news := n.PartsSince(seen)
	if n.newest.after(seen.Newest) {
		news = max(news, n.newestNews)
	}
	return news
}

// PartsSince is like [Need.NewsSince], but counts only the parts, such as an alert or
// a request to one person. An ordinary comment is not one.
func (n Need) PartsSince(seen Seen) News {
	news := NewsNone
	for _, p := range n.parts {
		if _, known := slices.BinarySearch(seen.Parts, p.key); !known {
			news = max(news, p.news)
		}
	}
	return news
}

// AddressesSomeoneNew reports whether a person or team is asked for now that was not in seen.
func (n Need) AddressesSomeoneNew(seen Seen) bool {
	for _, p := range n.parts {
		if p.addressee != "" && !seen.addresses(p.addressee) {
			return true
		}
	}
	return false
}

func (s Seen) addresses(name string) bool {
	return slices.ContainsFunc(s.Parts, func(key string) bool { return strings.HasPrefix(key, name+" ") })
}
