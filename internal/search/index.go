// Package search lists, filters, counts and searches the open and snoozed items for the
// dashboard, at a cost that does not depend on how many there are. Start at [Index.Find].
//
// The index is not written with the items, which would slow every webhook down. Package
// records only queues the ids of those that change, and [Index.CatchUp] works through them.
//
// # Tables
//
//	search entries  item id                                -> entry
//	search lists    section, repository, group, position   -> true
//	search counts   section, repository, group             -> groupCount
//	search words    section, word, position                -> true
//
// A section is one owner's open items, or their snoozed ones. Most items have no owner. A group
// is the items of one kind that are the same people's turn. A position is an item's place in
// the order of a list, and ends with its id. Each item is in the lists under its repository's
// full name, under its name without the owner, and under the empty name, which stands for all.
//
// The package promises no stable API.
package search

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

var (
	entries = store.NewTable[entry]("search entries")
	lists   = store.NewTable[bool]("search lists")
	counts  = store.NewTable[groupCount]("search counts")
	words   = store.NewTable[bool]("search words")
)

// A groupCount says how many items of a group a list has.
type groupCount struct {
	Group group `json:"group"`
	Items int   `json:"items"`
}

const (
	catchUpEvery = 5 * time.Minute
	// changesAtOnce keeps each write short, so that no webhook waits long for it.
	changesAtOnce = 100
)

// An Index finds items. It is safe for concurrent use, and a store must have only one.
type Index struct {
	records *records.Records
	log     *slog.Logger
	behind  chan struct{} // tells Run that a CatchUp has left work undone
	writing sync.Mutex    // held from reading some changes until they are applied
}

// New returns the index of the items in r.
func New(r *records.Records, log *slog.Logger) *Index {
	return &Index{records: r, log: log, behind: make(chan struct{}, 1)}
}

// Run catches up every few minutes until ctx ends, so that little is left for a reader to wait for.
// It does so at once when a title has been withdrawn.
func (ix *Index) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if err := ix.CatchUp(ctx); err != nil && ctx.Err() == nil {
			ix.log.Warn("The dashboard's index could not be updated", "error", err)
		}
		select {
		case <-time.After(catchUpEvery):
		case <-ix.behind:
		case <-ix.records.TitleGone():
		case <-ctx.Done():
		}
	}
}

// CatchUp applies the changes that are queued. If ctx ends first, it returns an error and
// has [Index.Run] go on at once.
func (ix *Index) CatchUp(ctx context.Context) error {
	for ctx.Err() == nil {
		applied, err := ix.applySome()
		if err != nil || applied < changesAtOnce {
			return err
		}
	}
	select {
	case ix.behind <- struct{}{}:
	default: // Run has been told already
	}
	return ctx.Err()
}

// applySome applies the oldest changes, and returns how many there were. It reads all that
// it needs in a snapshot, so that other writers do not wait for its reads.
func (ix *Index) applySome() (int, error) {
	ix.writing.Lock()
	defer ix.writing.Unlock()
	u := newUpdate(ix.records)
	if err := ix.records.View(u.plan); err != nil || len(u.changes) == 0 {
		return 0, err
	}
	return len(u.changes), ix.records.Update(u.write)
}

// An update is the writes that some changes call for.
type update struct {
	records *records.Records
	changes []records.ListingChange
	// before and after have the entries that differ. An item that is not listed has the zero entry.
	before, after map[item.ID]entry
	counts        map[string]groupCount // the new values, by key
}

func newUpdate(r *records.Records) *update {
	return &update{records: r, before: map[item.ID]entry{}, after: map[item.ID]entry{}, counts: map[string]groupCount{}}
}

func (u *update) plan(tx *store.Tx) (err error) {
	u.changes, err = u.records.ListingChanges(tx, changesAtOnce)
	if err != nil {
		return err
	}
	changed := map[item.ID]bool{}
	for _, change := range u.changes {
		changed[change.Item()] = true
	}
	for id := range changed {
		if err := u.planItem(tx, id); err != nil {
			return err
		}
	}
	return nil
}

func (u *update) planItem(tx *store.Tx, id item.ID) error {
	rec, err := u.records.Get(tx, id)
	if err != nil {
		return err
	}
	before, err := records.Lookup(u.records, tx, entries, string(id))
	if err != nil {
		return err
	}
	after := entryOf(rec, time.Now())
	if reflect.DeepEqual(before, after) {
		return nil
	}
	u.before[id] = before
	u.after[id] = after
	if err := u.count(tx, before, -1); err != nil {
		return err
	}
	return u.count(tx, after, +1)
}

// count adds n to the count of each list that an entry is in.
func (u *update) count(tx *store.Tx, e entry, n int) error {
	for _, key := range e.groupKeys() {
		count, read := u.counts[key]
		if !read {
			var err error
			count, err = records.Lookup(u.records, tx, counts, key)
			if err != nil {
				return err
			}
		}
		u.counts[key] = groupCount{Group: e.Group, Items: count.Items + n}
	}
	return nil
}

func (u *update) write(tx *store.Tx) error {
	for id, after := range u.after {
		if err := replaceEntry(tx, id, u.before[id], after); err != nil {
			return err
		}
	}
	for key, count := range u.counts {
		if err := putOrDelete(tx, counts, key, count, count.Items > 0); err != nil {
			return err
		}
	}
	for _, change := range u.changes {
		if err := u.records.RemoveListingChange(tx, change); err != nil {
			return err
		}
	}
	return nil
}

func replaceEntry(tx *store.Tx, id item.ID, before, after entry) error {
	if err := replaceKeys(tx, lists, before.listKeys(id), after.listKeys(id)); err != nil {
		return err
	}
	if err := replaceKeys(tx, words, before.wordKeys(id), after.wordKeys(id)); err != nil {
		return err
	}
	return putOrDelete(tx, entries, string(id), after, after.isListed())
}

// replaceKeys writes only the keys that are not in both before and after.
func replaceKeys(tx *store.Tx, table *store.Table[bool], before, after []string) error {
	for _, key := range slices.Concat(before, after) {
		had, wanted := slices.Contains(before, key), slices.Contains(after, key)
		if had == wanted {
			continue
		}
		if err := putOrDelete(tx, table, key, true, wanted); err != nil {
			return err
		}
	}
	return nil
}

func putOrDelete[V any](tx *store.Tx, table *store.Table[V], key string, v V, wanted bool) error {
	if wanted {
		return table.Put(tx, key, v)
	}
	return table.Delete(tx, key)
}
