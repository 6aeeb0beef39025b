package postgres

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// A model is what the database holds.
type model map[string][]byte

// page returns the true page for a range of keys.
func (m model) page(from, to string) page {
	p := page{from: from, to: to}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if key < from || key >= to {
			continue
		}
		r := row{key: key}
		if len(m[key]) <= maxCachedValue {
			r.value = m[key]
		}
		p.rows = append(p.rows, r)
	}
	return p
}

// change writes or deletes some keys from first on, and returns that as a commit's changes.
func (m model) change(random *rand.Rand, first int) (changes []row) {
	deletes := random.IntN(3) == 0
	for n := first; n < first+random.IntN(300); n += 1 + random.IntN(2) {
		change := row{key: numberedKey(n)}
		switch {
		case deletes:
			delete(m, change.key)
		case random.IntN(200) == 0:
			change.value = make([]byte, maxCachedValue+random.IntN(2))
			m[change.key] = change.value
		default:
			change.value = fmt.Append(nil, random.Int())
			m[change.key] = change.value
		}
		changes = append(changes, change)
	}
	return changes
}

func numberedKey(n int) string { return fmt.Sprintf("%04d", n) }

func (m model) check(t *testing.T, c *cache) {
	t.Helper()
	if c.size != sizeOf(c.pages) || c.size > c.limit {
		t.Fatalf("the cache counts %d bytes and has %d, with a limit of %d", c.size, sizeOf(c.pages), c.limit)
	}
	all := m.page("", "\xff")
	for i, p := range c.pages {
		if p.from >= p.to || (i > 0 && c.pages[i-1].to > p.from) {
			t.Fatalf("the page from %q to %q is empty, or overlaps the one before it", p.from, p.to)
		}
		same := func(a, b row) bool { return a.key == b.key && bytes.Equal(a.value, b.value) }
		if !slices.EqualFunc(p.rows, all.clip(p.from, p.to).rows, same) {
			t.Fatalf("the page from %q to %q differs from the database", p.from, p.to)
		}
	}
}

func TestCacheStaysTrueAndWithinItsLimit(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		stored := model{}
		c := &cache{limit: 60_000}
		for range 100 {
			n := 1 + random.IntN(600)
			at := position{key: numberedKey(n), reverse: random.IntN(2) == 0}
			c.add(at, stored.page(numberedKey(random.IntN(n)), numberedKey(n+1+random.IntN(200))))

			copied, before := c.clone(), maps.Clone(stored)
			c.apply(stored.change(random, random.IntN(600)))
			stored.check(t, c)
			before.check(t, copied)
		}
	}
}

func TestAQueueLeavesNoTrailOfEmptyPages(t *testing.T) {
	c := &cache{limit: defaultCacheBytes}
	c.add(position{key: "0"}, page{from: "0", to: "\xff"})
	for n := range 5000 {
		c.apply([]row{{key: numberedKey(n)}, {key: numberedKey(n + 200), value: []byte{}}})
	}
	if len(c.pages) > 8 {
		t.Errorf("a queue of 200 rows takes %d pages", len(c.pages))
	}
}
