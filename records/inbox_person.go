package records

import (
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

// PersonsInbox is one person's inbox in several chats. It has the items in which it is their
// turn or anyone's, and all that are in their own private chat.
func PersonsInbox(tx *store.Tx, person item.Person, chats []int64) (InboxScope, error) {
	scope := InboxScope{index: byTurn}
	for _, chat := range chats {
		groups, err := turnGroups(tx, chat)
		if err != nil {
			return scope, err
		}
		for _, people := range groups {
			isTheirs := people == "" || slices.Contains(strings.Fields(people), strings.ToLower(person.GitHub))
			if isTheirs || chat == person.Telegram {
				scope.prefixes = append(scope.prefixes, store.IntKey(chat)+people+endOfPeople)
			}
		}
	}
	return scope, nil
}

// InboxOf is [Records.Inbox] for a [PersonsInbox].
func (r *Records) InboxOf(tx *store.Tx, person item.Person, chats []int64, skip, limit int) ([]Record, error) {
	scope, err := PersonsInbox(tx, person, chats)
	if err != nil {
		return nil, err
	}
	return r.openIn(tx, scope, skip, limit)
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
