package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/pager/pager/records/store"
)

const (
	// selectAround gets up to $4 rows from the key $2 on, and up to $5 rows before it,
	// all between $1 and $3. It leaves out values that are longer than $6.
	selectAround = `
		SELECT key, CASE WHEN length(value) <= $6 THEN value END FROM (
			(SELECT * FROM pager_records WHERE key >= $2 AND key < $3 ORDER BY key LIMIT $4)
			UNION ALL
			(SELECT * FROM pager_records WHERE key >= $1 AND key < $2 ORDER BY key DESC LIMIT $5)
		) AS around`
	selectValue   = "SELECT value FROM pager_records WHERE key = $1"
	selectNextKey = "SELECT (SELECT key FROM pager_records WHERE key >= $1 ORDER BY key LIMIT 1)"

	// maxFetchRows is how far a long scan reads ahead.
	maxFetchRows = 256
)

// A statement is one exchange with the server. One that only reads may be run again.
type statement func(context.Context, *pgx.Conn) error

func rowKey(space, key string) string { return space + "\x00" + key }

// spaceEnd sorts after all the keys of a space, and before those of the next.
func spaceEnd(space string) string { return space + "\x01" }

// A lockedCache is a cache that several readers share.
type lockedCache struct {
	mu    sync.Mutex // never held during a statement
	cache *cache
}

func (c *lockedCache) read(at position) (page, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cache.read(at)
}

func (c *lockedCache) add(at position, p page) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cache.add(at, p)
}

func (c *lockedCache) clone() *cache {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cache.clone()
}

// A reader implements store.Snapshot. It reads from a cache, and fetches the pages that
// the cache lacks.
type reader struct {
	cache     *lockedCache
	run       func(statement) error
	readAhead int // how many rows to fetch at first
	release   func()
	// fetching makes readers that share it fetch one at a time. The next one then often
	// finds its page in the cache.
	fetching *sync.Mutex
}

func (r reader) Release() { r.release() }

func (r reader) Get(space, key string) ([]byte, error) {
	if isFormat(space, key) {
		var format string
		err := r.run(queryRow(&format, selectFormat))
		return []byte(format), err
	}
	at := position{key: rowKey(space, key)}
	p, err := r.page(space, at, r.readAhead)
	if err != nil {
		return nil, err
	}
	i, found := p.search(at.key)
	if !found {
		return nil, store.ErrNotFound
	}
	return r.valueOf(p.rows[i])
}

// valueOf returns a row's value, which the caller may keep and change.
func (r reader) valueOf(stored row) (value []byte, err error) {
	if stored.value != nil {
		return slices.Clone(stored.value), nil
	}
	err = r.run(queryRow(&value, selectValue, []byte(stored.key)))
	return value, err
}

// page returns a page that covers a position. If it has to fetch one, it reads so many rows ahead.
func (r reader) page(space string, at position, ahead int) (page, error) {
	if p, ok := r.cache.read(at); ok {
		return p, nil
	}
	r.fetching.Lock()
	defer r.fetching.Unlock()
	if p, ok := r.cache.read(at); ok {
		return p, nil
	}
	after, before := ahead, max(r.readAhead/4, 1)
	if at.reverse {
		after, before = before, after
	}
	p, err := r.fetch(space, at.key, after, before)
	if err != nil {
		return page{}, err
	}
	r.cache.add(at, p)
	return p, nil
}

// fetch returns the page that has so many rows of a space after a key, and so many before it.
func (r reader) fetch(space, key string, after, before int) (page, error) {
	p := page{from: rowKey(space, ""), to: spaceEnd(space)}
	err := r.run(func(ctx context.Context, conn *pgx.Conn) error {
		rows, _ := conn.Query(ctx, selectAround, []byte(p.from), []byte(key), []byte(p.to), after, before, maxCachedValue)
		var err error // also that of Query
		p.rows, err = pgx.CollectRows(rows, scanRow)
		return err
	})
	if err != nil {
		return page{}, err
	}
	slices.SortFunc(p.rows, func(a, b row) int { return strings.Compare(a.key, b.key) })

	// On a side that reached its limit, nothing is known beyond the last row.
	foundBefore, _ := p.search(key)
	if foundBefore == before {
		p.from = p.rows[0].key
	}
	if len(p.rows)-foundBefore == after {
		p.to = p.rows[len(p.rows)-1].key + "\x00"
	}
	return p, nil
}

func scanRow(from pgx.CollectableRow) (row, error) {
	var key, value []byte
	err := from.Scan(&key, &value)
	return row{key: string(key), value: value}, err
}

func (r reader) Scan(space string, span store.Span) store.Cursor {
	c := &cursor{
		reader:  r,
		space:   space,
		reverse: span.Reverse,
		from:    rowKey(space, span.From),
		to:      spaceEnd(space),
		ahead:   r.readAhead,
	}
	if span.To != "" {
		c.to = rowKey(space, span.To)
	}
	return c.next
}

// A cursor reads a span one page at a time.
type cursor struct {
	reader   reader
	space    string
	reverse  bool
	from, to string // the part of the span that is beyond rows
	rows     []row  // those that next has yet to return
	ahead    int    // grows with each page, since most cursors are abandoned early
}

func (c *cursor) next() (key string, value []byte, err error) {
	for len(c.rows) == 0 {
		if err := c.nextPage(); err != nil {
			return "", nil, err
		}
	}
	var next row
	if last := len(c.rows) - 1; c.reverse {
		next, c.rows = c.rows[last], c.rows[:last]
	} else {
		next, c.rows = c.rows[0], c.rows[1:]
	}
	value, err = c.reader.valueOf(next)
	return next.key[len(c.space)+1:], value, err
}

// nextPage takes the rows of the span's next page, or returns store.ErrNotFound.
func (c *cursor) nextPage() error {
	if c.from >= c.to {
		return store.ErrNotFound
	}
	at := position{key: c.from}
	if c.reverse {
		at = position{key: c.to, reverse: true}
	}
	p, err := c.reader.page(c.space, at, c.ahead)
	if err != nil {
		return err
	}
	c.ahead = min(4*c.ahead, maxFetchRows)
	c.rows = p.clip(c.from, c.to).rows
	if c.reverse {
		c.to = p.from
	} else {
		c.from = p.to
	}
	return nil
}

func (r reader) Spaces() (spaces []string, err error) {
	from := ""
	for {
		var key []byte
		if err := r.run(queryRow(&key, selectNextKey, []byte(from))); err != nil {
			return nil, fmt.Errorf("list the spaces: %w", err)
		}
		if key == nil {
			return spaces, nil
		}
		space, _, _ := strings.Cut(string(key), "\x00")
		spaces = append(spaces, space)
		from = spaceEnd(space)
	}
}

// queryRow returns a statement that scans the one column of one row into result.
func queryRow[T any](result *T, sql string, args ...any) statement {
	return func(ctx context.Context, conn *pgx.Conn) error { return conn.QueryRow(ctx, sql, args...).Scan(result) }
}
