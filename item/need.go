package item

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Need says whether an item needs a person, and what is waiting for them. It is worked
// out from the facts each time. It stays open while its turns are snoozed: see [Item.Status].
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

	Rule    int  // the rule that decided, counted from 1; zero if none did
	Dropped bool // it would be open, or might be, but for the settings

	// Turns says whose turn it is, snoozed or not. If a kind gives none for an open need,
	// it is anyone's. See [Item.Turns].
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

	inquires bool // it may change once GitHub has been asked: see [Inquiry]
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
// It is as loud as the loudest turn that waits.
func (it Item) Need(now time.Time) Need {
	need := it.kindFacts().need(it, now)
	if it.Routing.DropsAll() {
		return Need{Ended: need.Ended, Reason: it.Routing.whyDropped(), Rule: it.Routing.Rule, Dropped: true}
	}
	prompt := it.Dialogue.Prompt
	proposed := prompt.isProposal() && !need.Ended
	if proposed {
		need.openFor(Because(ReasonProposal))
		need.addPart("proposal "+prompt.Proposed.Format(time.RFC3339Nano), NewsAlarm)
	}
	lacksTurn := need.Open && len(need.Turns) == 0
	if (proposed || lacksTurn) && !hasTurn(need.Turns, Anyone) {
		need.Turns = append(need.Turns, Turn{Person: Anyone, Reason: TurnOther, Key: string(TurnOther)})
	}
	it.addReminders(&need)

	var explained Turn // a thread's last turn gives the need its reason
	if len(need.Turns) > 0 {
		explained = need.Turns[len(need.Turns)-1]
	}
	need.applyRules(it.Routing)
	if !need.Open {
		return need
	}
	turns := it.Triage.waiting(need, now)
	if len(turns) == 0 {
		turns = need.Turns
	}
	loudest := slices.MaxFunc(turns, func(a, b Turn) int { return a.Level.loudness() - b.Level.loudness() })
	need.Urgent = loudest.Level == LevelUrgent
	need.Silent = loudest.Level == LevelSilent
	need.Rule = it.Routing.rulingFor(loudest.Reason).Rule
	stillWaits := slices.ContainsFunc(turns, func(t Turn) bool { return t.Key == explained.Key })
	if it.Thread != nil && !stillWaits {
		need.Reason = loudest.reason()
	}
	return need
}

// applyRules gives each turn its level, and removes those that a rule drops.
func (n *Need) applyRules(routing Routing) {
	n.Rule = routing.Rule
	if routing.Level == LevelUrgent {
		n.addPart("urgent", NewsAlarm) // an item that becomes urgent gets a new card
	}
	var kept []Turn
	for _, turn := range n.Turns {
		ruling := routing.rulingFor(turn.Reason)
		turn.Level = cmp.Or(ruling.Level, turn.Level, n.defaultLevel())
		if turn.Level == LevelDrop {
			n.forget(turn)
			n.Rule = ruling.Rule
			continue
		}
		if ruling.Level == LevelUrgent && routing.Level != LevelUrgent {
			n.parts = append(n.parts, part{key: turn.Person + " urgent", news: NewsAlarm, addressee: turn.Person})
		}
		kept = withTurn(kept, turn)
	}
	if n.Open && len(kept) == 0 {
		n.Dropped = true
		n.Reason = Because(ReasonDroppedByRule)
	}
	n.Turns = kept
	n.Open = len(kept) > 0
	n.Urgent = n.Urgent && n.Open
}

// defaultLevel is the level of the need's turns if no rule says otherwise.
func (n Need) defaultLevel() Level {
	switch {
	case n.Urgent:
		return LevelUrgent
	case n.Silent:
		return LevelSilent
	default:
		return LevelPage
	}
}

// forget keeps a dropped turn from being news.
func (n *Need) forget(turn Turn) {
	n.parts = slices.DeleteFunc(n.parts, func(p part) bool { return p.key == turn.part.key })
	if turn.Reason == TurnOutsider || turn.Reason == TurnRule {
		n.newestNews = NewsNone
	}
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

// newsFor is like [Need.NewsSince], but counts only what concerns the turns of one person,
// or of [Anyone]. A separate matter or an alarm that addresses nobody concerns everyone.
func (n Need) newsFor(person string, seen Seen) News {
	common := n.concerning(Anyone).NewsSince(seen)
	if person == Anyone || common >= NewsSeparate {
		return common
	}
	return n.concerning(person).PartsSince(seen)
}

// concerning returns the need with only the parts that concern one person, or [Anyone].
func (n Need) concerning(person string) Need {
	n.parts = slices.DeleteFunc(slices.Clone(n.parts), func(p part) bool { return !n.concerns(p, person) })
	return n
}

// concerns reports whether a part is that of one of a person's turns. A part of no turn
// concerns its addressee.
func (n Need) concerns(p part, person string) bool {
	turns := slices.DeleteFunc(slices.Clone(n.Turns), func(t Turn) bool { return t.part.key != p.key })
	if len(turns) == 0 {
		return p.addressee == person
	}
	return hasTurn(turns, person)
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
