package postgres

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

const (
	// defaultCacheBytes is the size of the leader's cache, unless the URL has cache_mb.
	defaultCacheBytes = 6 << 20
	// maxCachedValue is the size of the largest value that a cache keeps. Of a larger
	// one it knows only that it exists.
	maxCachedValue = 32 << 10

	// A page is split when it has more rows or bytes than these, and merged with the one
	// before it when the two have under half as many.
	pageRows  = 64
	pageBytes = 128 << 10

	// These are about what a row and a page take in memory, besides keys and values.
	rowOverhead  = 64
	pageOverhead = 256
)

// A row is a row of pager_records. In a page, a nil value is one that is too large to
// keep. Among the changes of a commit, it is a deletion.
type row struct {
	key   string
	value []byte
}

func (r row) size() int { return rowOverhead + len(r.key) + cap(r.value) }

// A page is all the stored rows with keys from from up to but not including to. So it also
// tells which keys in that range do not exist. Its rows are never changed in place.
type page struct {
	from, to string
	rows     []row
	size     int   // in bytes; set by the cache
	lastRead int64 // by cache.clock
}

// search returns the position of the first row that is not before key.
func (p page) search(key string) (position int, found bool) {
	return slices.BinarySearchFunc(p.rows, key, func(r row, key string) int { return strings.Compare(r.key, key) })
}

// clip returns the part of the page that is between two keys.
func (p page) clip(from, to string) page {
	p.from = max(p.from, from)
	p.to = min(p.to, to)
	first, _ := p.search(p.from)
	end, _ := p.search(p.to)
	p.rows = p.rows[first:max(first, end)]
	return p
}

// with returns the page after some changes, which are sorted and within its range.
func (p page) with(changes []row) page {
	rows := make([]row, 0, len(p.rows)+len(changes))
	for _, change := range changes {
		position, found := p.search(change.key)
		rows = append(rows, p.rows[:position]...)
		if found {
			position++
		}
		p.rows = p.rows[position:]
		switch {
		case len(change.value) > maxCachedValue:
			rows = append(rows, row{key: change.key})
		case change.value != nil:
			rows = append(rows, change)
		}
	}
	p.rows = append(rows, p.rows...)
	return p
}

// split returns pages of a limited size that together cover p, each with its size set.
func (p page) split() []page {
	var pages []page
	first := 0
	part := page{from: p.from, size: pageOverhead, lastRead: p.lastRead}
	for i, r := range p.rows {
		if i-first == pageRows || part.size > pageBytes {
			part.to = r.key
			part.rows = slices.Clone(p.rows[first:i]) // so that evicting it frees its values
			pages = append(pages, part)
			first = i
			part = page{from: r.key, size: pageOverhead, lastRead: p.lastRead}
		}
		part.size += r.size()
	}
	part.to = p.to
	part.rows = p.rows
	if first > 0 {
		part.rows = slices.Clone(p.rows[first:])
	}
	return append(pages, part)
}

// A cache holds pages that do not overlap, in order. When they exceed its limit, it drops
// those that were read longest ago. It is not safe for concurrent use.
type cache struct {
	pages []page
	size  int
	limit int
	clock int64 // counts the reads
}

func (c *cache) clone() *cache {
	clone := *c
	clone.pages = slices.Clone(c.pages)
	return &clone
}

// A position is where a read begins: at a key or, if it goes backwards, just before it.
type position struct {
	key     string
	reverse bool
}

// search returns the index of the page that covers a position, or at which that page would be.
func (c *cache) search(at position) (index int, found bool) {
	isAfter := func(key string) bool { return key > at.key || (at.reverse && key == at.key) }
	index = sort.Search(len(c.pages), func(i int) bool { return isAfter(c.pages[i].to) })
	return index, index < len(c.pages) && !isAfter(c.pages[index].from)
}

// read returns the page that covers a position, if the cache has it.
func (c *cache) read(at position) (page, bool) {
	i, found := c.search(at)
	if !found {
		return page{}, false
	}
	c.clock++
	c.pages[i].lastRead = c.clock
	return c.pages[i], true
}

// add keeps a page that was fetched for a position, except for what the cache has already.
func (c *cache) add(at position, p page) {
	i, found := c.search(at)
	if found {
		return
	}
	if i > 0 {
		p = p.clip(c.pages[i-1].to, p.to)
	}
	if i < len(c.pages) {
		p = p.clip(p.from, c.pages[i].from)
	}
	c.clock++
	p.lastRead = c.clock
	p.rows = slices.Clone(p.rows)
	c.replace(i, i, p)
	c.evict()
}

// apply keeps the pages true after a commit. The changes are sorted. Those that fall in
// no page are ignored.
func (c *cache) apply(changes []row) {
	for len(changes) > 0 {
		i, found := c.search(position{key: changes[0].key})
		if !found {
			changes = changes[1:]
			continue
		}
		n, _ := page{rows: changes}.search(c.pages[i].to)
		c.replace(i, i+1, c.pages[i].with(changes[:n]))
		c.mergeWithPrevious(i)
		changes = changes[n:]
	}
	c.evict()
}

// mergeWithPrevious joins two small pages that touch. Without it, a queue would leave a
// trail of empty pages that each read of its head has to cross.
func (c *cache) mergeWithPrevious(i int) {
	if i == 0 {
		return
	}
	a, b := c.pages[i-1], c.pages[i]
	small := len(a.rows)+len(b.rows) < pageRows/2 && a.size+b.size < pageBytes/2
	if a.to == b.from && small {
		merged := page{from: a.from, to: b.to, rows: slices.Concat(a.rows, b.rows), lastRead: max(a.lastRead, b.lastRead)}
		c.replace(i-1, i+1, merged)
	}
}

// replace puts p in place of pages[i:j].
func (c *cache) replace(i, j int, p page) {
	parts := p.split()
	c.size += sizeOf(parts) - sizeOf(c.pages[i:j])
	c.pages = slices.Replace(c.pages, i, j, parts...)
}

func sizeOf(pages []page) (size int) {
	for _, p := range pages {
		size += p.size
	}
	return size
}

// evict brings a cache that is over its limit well below it, so that it seldom has to sort.
func (c *cache) evict() {
	if c.size <= c.limit {
		return
	}
	slices.SortStableFunc(c.pages, func(a, b page) int { return cmp.Compare(a.lastRead, b.lastRead) })
	dropped := 0
	for c.size > c.limit-c.limit/8 {
		c.size -= c.pages[dropped].size
		dropped++
	}
	c.pages = slices.Delete(c.pages, 0, dropped)
	slices.SortFunc(c.pages, func(a, b page) int { return strings.Compare(a.from, b.from) })
}
