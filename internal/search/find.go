package search

import (
	"errors"
	"slices"
	"strings"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A Query selects items. A filter that is empty lets all through.
type Query struct {
	// Owners are those whose items may be found, by Telegram id. Zero stands for no owner.
	// Nothing in the result depends on anyone else's items.
	Owners []int64
	Later  bool // the items that are snoozed with Later, and not the open ones

	Text   string   // each of its words must begin a word of the title, the number or the repository's name
	People []string // it must be the turn of one of these lower-case logins, or of [item.Anyone]
	Repo   string   // owner/name, or the name alone
	Kind   item.Kind

	// After is a [Page.Next], and Before a [Page.Previous]. Without either, the first page is found.
	After, Before string
	Limit         int // the size of a page
}

// A Page is some of the items that a query selects, in their [Order].
type Page struct {
	Records []records.Record
	Total   int // on all pages
	// Partial is set if all the words were too common, so that only [MaxSearched] items were looked at.
	Partial bool
	// Previous and Next lead to the pages beside this one. Each is empty if there is none.
	Previous, Next string
}

// MaxSearched bounds the work of a search for words. It looks only at the items that have the
// rarest of the words, or that pass the filters if those are fewer.
const MaxSearched = 1000

// ErrCursor is returned for a [Query.After] or [Query.Before] that no page gave.
var ErrCursor = errors.New("there is no such page")

// Find returns a page of the items as the index has them. Call [Index.CatchUp] first.
func (ix *Index) Find(q Query) (Page, error) {
	for _, cursor := range []string{q.After, q.Before} {
		if cursor != "" && len(cursor) <= orderLength {
			return Page{}, ErrCursor
		}
	}
	q.Repo = strings.ToLower(q.Repo)
	return records.Read(ix.records, func(tx *store.Tx) (Page, error) {
		return finder{records: ix.records, tx: tx, query: q}.find()
	})
}

// Count returns how many open and snoozed items some owners have.
func (ix *Index) Count(owners []int64) (int, error) {
	return records.Read(ix.records, func(tx *store.Tx) (total int, err error) {
		for _, later := range []bool{false, true} {
			list, err := finder{records: ix.records, tx: tx, query: Query{Owners: owners, Later: later}}.filter()
			if err != nil {
				return 0, err
			}
			total += list.total
		}
		return total, nil
	})
}

// A finder answers one query from one snapshot.
type finder struct {
	records *records.Records
	tx      *store.Tx
	query   Query
}

// A list is the items that a query selects.
type list struct {
	total   int
	partial bool
	// read returns up to limit positions of a span, in the span's direction.
	read func(span store.Span, limit int) ([]position, error)
}

func (f finder) find() (Page, error) {
	found, err := f.filter()
	if err != nil {
		return Page{}, err
	}
	if prefixes := prefixesOf(f.query.Text); len(prefixes) > 0 {
		found, err = f.search(found, prefixes)
		if err != nil {
			return Page{}, err
		}
	}
	return f.page(found)
}

func (f finder) sections() (all []section) {
	for _, owner := range f.query.Owners {
		all = append(all, section{Owner: owner, Later: f.query.Later})
	}
	return all
}

func (q Query) admits(g group) bool {
	isWanted := func(person string) bool { return slices.Contains(q.People, person) }
	rightPerson := len(q.People) == 0 || slices.ContainsFunc(g.People, isWanted)
	rightKind := q.Kind == "" || q.Kind == g.Kind
	return rightPerson && rightKind
}

// filter returns the items that pass all filters but the text. It reads one row for each group.
func (f finder) filter() (list, error) {
	var groupKeys []string
	total := 0
	for _, s := range f.sections() {
		for row, err := range counts.Range(f.tx, store.Prefix(s.listKey(f.query.Repo))) {
			if err != nil {
				return list{}, err
			}
			if f.query.admits(row.Value.Group) {
				groupKeys = append(groupKeys, row.Key)
				total += row.Value.Items
			}
		}
	}
	read := func(span store.Span, limit int) ([]position, error) { return f.merge(groupKeys, span, limit) }
	return list{total: total, read: read}, nil
}

// merge is [list.read] for the lists of several groups.
func (f finder) merge(groupKeys []string, span store.Span, limit int) ([]position, error) {
	var merged []position
	for _, groupKey := range groupKeys {
		inGroup := store.Span{From: groupKey + span.From, To: store.Prefix(groupKey).To, Reverse: span.Reverse}
		if span.To != "" {
			inGroup.To = groupKey + span.To
		}
		keys, err := records.RowKeys(lists.Range(f.tx, inGroup), limit)
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			merged = append(merged, position(strings.TrimPrefix(key, groupKey)))
		}
	}
	return firstIn(merged, span, limit), nil
}

// firstIn is [list.read] for positions that are in memory.
func firstIn(positions []position, span store.Span, limit int) []position {
	isOutside := func(p position) bool {
		isPastEnd := span.To != "" && string(p) >= span.To
		return string(p) < span.From || isPastEnd
	}
	positions = slices.DeleteFunc(slices.Clone(positions), isOutside)
	slices.Sort(positions)
	if span.Reverse {
		slices.Reverse(positions)
	}
	return positions[:min(len(positions), limit)]
}

// search returns those of the filtered items that have the words.
func (f finder) search(filtered list, prefixes []string) (list, error) {
	candidates, err := f.candidates(filtered, prefixes)
	if err != nil {
		return list{}, err
	}
	partial := len(candidates) > MaxSearched
	candidates = candidates[:min(len(candidates), MaxSearched)]
	slices.Sort(candidates)
	var found []position
	for _, p := range slices.Compact(candidates) { // an item may have two words that begin alike
		e, err := records.Lookup(f.records, f.tx, entries, string(p.item()))
		if err != nil {
			return list{}, err
		}
		if e.hasWords(prefixes) && f.query.admits(e.Group) && slices.Contains(e.Repos, f.query.Repo) {
			found = append(found, p)
		}
	}
	read := func(span store.Span, limit int) ([]position, error) { return firstIn(found, span, limit), nil }
	return list{total: len(found), partial: partial, read: read}, nil
}

// candidates returns the shortest list that holds every match. If all are longer than
// [MaxSearched], it returns one more than that.
func (f finder) candidates(filtered list, prefixes []string) ([]position, error) {
	var shortest []position
	limit := MaxSearched + 1
	for i, prefix := range prefixes {
		positions, err := f.withWord(prefix, limit)
		if err != nil {
			return nil, err
		}
		if i == 0 || len(positions) < limit {
			shortest = positions
			limit = len(positions)
		}
	}
	if filtered.total < limit {
		return filtered.read(store.Span{}, limit)
	}
	return shortest, nil
}

// withWord returns the positions of up to limit items that have a word which has the prefix.
func (f finder) withWord(prefix string, limit int) (positions []position, err error) {
	for _, s := range f.sections() {
		keys, err := records.RowKeys(words.Range(f.tx, store.Prefix(s.key()+prefix)), limit-len(positions))
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			_, p, _ := strings.Cut(key[len(s.key()):], endOfName)
			positions = append(positions, position(p))
		}
	}
	return positions, nil
}
