package records

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// byTurn groups each chat's listing by whose turn it is. A row has only one place in an
// index, so a group is a set of people, and one person's items are in several groups.
var byTurn = store.NewIndex("turn", func(rec Record) (string, bool) {
	if rec.Listing == nil || rec.Kind == item.KindStorm {
		return "", false
	}
	return store.IntKey(rec.Routing.Chat) + strings.Join(rec.Listing.People, " ") + endOfPeople + rec.Listing.key(), true
})

// endOfPeople is in no login.
const endOfPeople = "|"

// WhoseTurn returns [Listing.People] for the item.
func (rec *Record) WhoseTurn(now time.Time) []string {
	var people []string
	for _, turn := range rec.ListedTurns(now) {
		if turn.Person == item.Anyone {
			return nil
		}
		people = append(people, turn.Person)
	}
	slices.Sort(people)
	return slices.Compact(people)
}

// InboxOf is [Records.Inbox] for one person and several chats. It has the items in which it
// is their turn or anyone's, and all that are in their own private chat.
func (r *Records) InboxOf(tx *store.Tx, person item.Person, chats []int64, skip, limit int) ([]Record, error) {
	var merged []store.Entry
	for _, chat := range chats {
		groups, err := turnGroups(tx, chat)
		if err != nil {
			return nil, err
		}
		for _, people := range groups {
			isTheirs := people == "" || slices.Contains(strings.Fields(people), strings.ToLower(person.GitHub))
			if !isTheirs && chat != person.Telegram {
				continue
			}
			entries, err := firstOpen(tx, store.IntKey(chat)+people+endOfPeople, skip+limit)
			if err != nil {
				return nil, err
			}
			merged = append(merged, entries...)
		}
	}
	slices.SortFunc(merged, compareEntries)
	var ids []item.ID
	for _, entry := range merged[min(skip, len(merged)):min(skip+limit, len(merged))] {
		ids = append(ids, item.ID(entry.Key))
	}
	return r.getAll(tx, ids)
}

// turnGroups returns the sets of people that [byTurn] has for a chat. It reads one entry for each.
func turnGroups(tx *store.Tx, chat int64) ([]string, error) {
	var groups []string
	prefix := store.IntKey(chat)
	rest := store.Prefix(prefix)
	for {
		entry, err := firstEntry(byTurn.Range(tx, rest))
		if err != nil || entry.Key == "" {
			return groups, err
		}
		people, _, _ := strings.Cut(strings.TrimPrefix(entry.Sort, prefix), endOfPeople)
		groups = append(groups, people)
		rest.From = store.Prefix(prefix + people + endOfPeople).To
	}
}

// firstOpen returns up to limit open items of one group, with the sort keys of [Listing.key].
func firstOpen(tx *store.Tx, group string, limit int) ([]store.Entry, error) {
	var entries []store.Entry
	for entry, err := range byTurn.Range(tx, store.Span{From: group, To: group + endOfOpen()}) {
		if err != nil {
			return nil, err
		}
		if len(entries) == limit {
			break
		}
		entry.Sort = strings.TrimPrefix(entry.Sort, group)
		entries = append(entries, entry)
	}
	return entries, nil
}

func compareEntries(a, b store.Entry) int {
	return cmp.Or(cmp.Compare(a.Sort, b.Sort), cmp.Compare(a.Key, b.Key))
}
