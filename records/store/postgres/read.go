package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pager/pager/records/store"
)

const (
	// PostgreSQL takes the snapshot at the first query, so an empty SELECT follows BEGIN.
	beginSnapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT"

	selectForward = "SELECT key, value FROM pager_records WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3"
	selectReverse = "SELECT key, value FROM pager_records WHERE key >= $1 AND key < $2 ORDER BY key DESC LIMIT $3"
	selectNextKey = "SELECT (SELECT key FROM pager_records WHERE key >= $1 ORDER BY key LIMIT 1)"
)

// Most cursors are abandoned early, so a cursor fetches few rows at first and then more.
const (
	firstFetchRows = 4
	maxFetchRows   = 256
)

// A statement is one exchange with the server.
type statement func(context.Context, *pgx.Conn) error

type row struct{ key, value []byte }

func rowKey(space, key string) []byte { return []byte(space + "\x00" + key) }

// spaceEnd sorts after all the keys of a space, and before those of the next.
func spaceEnd(space string) []byte { return []byte(space + "\x01") }

// A reader implements store.Snapshot. Its run function decides which connection it uses.
type reader struct {
	run     func(statement) error
	release func()
}

func (r reader) Release() { r.release() }

func (r reader) Get(space, key string) ([]byte, error) {
	if isFormat(space, key) {
		return r.format()
	}
	rows, err := r.fetch(selectForward, rowKey(space, key), rowKey(space, key+"\x00"), 1)
	if err != nil {
		return nil, err
	}
	return rows[0].value, nil
}

func (r reader) format() ([]byte, error) {
	var format string
	err := r.run(func(ctx context.Context, conn *pgx.Conn) error { return conn.QueryRow(ctx, selectFormat).Scan(&format) })
	return []byte(format), err
}

func (r reader) Scan(space string, span store.Span) store.Cursor {
	c := &cursor{
		reader:  r,
		space:   space,
		reverse: span.Reverse,
		from:    rowKey(space, span.From),
		to:      spaceEnd(space),
		limit:   firstFetchRows,
	}
	if span.To != "" {
		c.to = rowKey(space, span.To)
	}
	return c.next
}

// A cursor reads a span in chunks.
type cursor struct {
	reader   reader
	space    string
	reverse  bool
	from, to []byte // the part of the span that is not fetched yet
	limit    int    // how many rows to fetch next
	fetched  []row  // rows that next has yet to return
	atEnd    bool   // there is nothing more to fetch
}

func (c *cursor) next() (key string, value []byte, err error) {
	if len(c.fetched) == 0 {
		if err := c.fetchMore(); err != nil {
			return "", nil, err
		}
	}
	first := c.fetched[0]
	c.fetched = c.fetched[1:]
	return string(first.key[len(c.space)+1:]), first.value, nil
}

// fetchMore fetches at least one row, or returns store.ErrNotFound.
func (c *cursor) fetchMore() error {
	if c.atEnd {
		return store.ErrNotFound
	}
	query := selectForward
	if c.reverse {
		query = selectReverse
	}
	rows, err := c.reader.fetch(query, c.from, c.to, c.limit)
	if err != nil {
		return err
	}
	c.fetched = rows
	c.atEnd = len(rows) < c.limit
	c.limit = min(4*c.limit, maxFetchRows)
	lastKey := rows[len(rows)-1].key
	if c.reverse {
		c.to = lastKey
	} else {
		c.from = slices.Concat(lastKey, []byte{0})
	}
	return nil
}

// fetch returns at least one row, or store.ErrNotFound.
func (r reader) fetch(query string, from, to []byte, limit int) (fetched []row, err error) {
	err = r.run(func(ctx context.Context, conn *pgx.Conn) error {
		var next row
		rows, _ := conn.Query(ctx, query, from, to, limit) // ForEachRow reports the error
		_, err := pgx.ForEachRow(rows, []any{&next.key, &next.value}, func() error {
			fetched = append(fetched, next)
			return nil
		})
		return err
	})
	if err == nil && len(fetched) == 0 {
		err = store.ErrNotFound
	}
	return fetched, err
}

func (r reader) Spaces() (spaces []string, err error) {
	from := []byte{}
	for {
		var key []byte
		err := r.run(func(ctx context.Context, conn *pgx.Conn) error {
			return conn.QueryRow(ctx, selectNextKey, from).Scan(&key)
		})
		if err != nil || key == nil {
			return spaces, err
		}
		space, _, _ := strings.Cut(string(key), "\x00")
		spaces = append(spaces, space)
		from = spaceEnd(space)
	}
}

// A snapshot is a read-only transaction on a connection from the pool.
type snapshot struct {
	backend *Backend
	conn    *pgxpool.Conn
}

func (s snapshot) run(stmt statement) error {
	return s.backend.withTimeout(func(ctx context.Context) error { return stmt(ctx, s.conn.Conn()) })
}

func (s snapshot) Release() {
	_ = s.run(exec("ROLLBACK"))
	s.conn.Release() // the pool drops a connection that is broken or still in a transaction
}
