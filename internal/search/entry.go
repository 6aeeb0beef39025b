package search

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// An entry is what the index knows of a listed item. All of the item's keys are made from it.
type entry struct {
	Section section  `json:"section"`
	Group   group    `json:"group"`
	Order   string   `json:"order"` // see [Order]
	Repos   []string `json:"repos"` // the lower-case names that it is listed under, sorted
	Words   []string `json:"words"`
}

type section struct {
	Owner int64 `json:"owner,omitempty"` // a Telegram id, or zero for the items that have no owner
	Later bool  `json:"later,omitempty"`
}

type group struct {
	Kind   item.Kind `json:"kind"`
	People []string  `json:"people"` // whose turn it is, sorted; it may have [item.Anyone]
}

// allRepos is the name under which every item is listed.
const allRepos = ""

// entryOf returns the zero entry for an item that is not listed.
func entryOf(rec records.Record, now time.Time) entry {
	if rec.Listing == nil || rec.Kind == item.KindStorm { // a summary's items are listed themselves
		return entry{}
	}
	summary := card.Summarize(rec.Item)
	e := entry{
		Section: section{Owner: rec.Owner.Telegram, Later: !rec.Listing.Until.IsZero()},
		Group:   group{Kind: rec.Kind},
		Order:   Order(rec, now),
		Repos:   []string{allRepos},
		Words:   wordsOf(summary.Ref + " " + summary.Repo + " " + summary.Title),
	}
	for _, turn := range rec.ListedTurns(now) {
		e.Group.People = append(e.Group.People, turn.Person)
	}
	for _, repo := range rec.Repos() {
		fullName := strings.ToLower(repo.Name)
		_, name, _ := strings.Cut(fullName, "/")
		e.Repos = append(e.Repos, fullName, name)
	}
	e.Group.People = sortedSet(e.Group.People)
	e.Repos = sortedSet(e.Repos)
	return e
}

func sortedSet(s []string) []string {
	slices.Sort(s)
	return slices.Compact(s)
}

// Order returns text that sorts listed items: the urgent ones, then the other open ones, each by
// how long they have waited, and then the snoozed ones by when they come back.
func Order(rec records.Record, now time.Time) string {
	rank, at := "1", rec.ListedAsWaitingSince(now)
	switch {
	case !rec.Listing.Until.IsZero():
		rank, at = "2", rec.Listing.Until
	case rec.Listing.Urgent:
		rank = "0"
	}
	return rank + hex.EncodeToString([]byte(store.TimeKey(at)))
}

// orderLength is the length of every [Order].
const orderLength = 1 + 16

// A position is an item's [Order], followed by its id.
type position string

func (p position) item() item.ID { return item.ID(p[min(orderLength, len(p)):]) }

func (e entry) isListed() bool { return e.Order != "" }

func (e entry) position(id item.ID) position { return position(e.Order + string(id)) }

// endOfName ends a repository's name or a word in a key.
const endOfName = "\x00"

func (s section) key() string {
	if s.Later {
		return store.IntKey(s.Owner) + "l"
	}
	return store.IntKey(s.Owner) + "o"
}

// listKey returns what all keys of one repository's list begin with.
func (s section) listKey(repo string) string { return s.key() + repo + endOfName }

// key is a hash, since the logins of a large team would not fit in a key.
func (g group) key() string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s %q", g.Kind, g.People))
	return string(hash[:8])
}

// groupKeys returns the entry's keys in the table of counts.
func (e entry) groupKeys() (keys []string) {
	for _, repo := range e.Repos {
		keys = append(keys, e.Section.listKey(repo)+e.Group.key())
	}
	return keys
}

func (e entry) listKeys(id item.ID) (keys []string) {
	for _, groupKey := range e.groupKeys() {
		keys = append(keys, groupKey+string(e.position(id)))
	}
	return keys
}

func (e entry) wordKeys(id item.ID) (keys []string) {
	for _, word := range e.Words {
		keys = append(keys, e.Section.key()+word+endOfName+string(e.position(id)))
	}
	return keys
}
