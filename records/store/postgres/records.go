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
	// A snapshot is taken by its first query.
	beginSnapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT"

	selectForward = "SELECT key, value FROM pager_records WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3"
	selectReverse = "SELECT key, value FROM pager_records WHERE key >= $1 AND key < $2 ORDER BY key DESC LIMIT $3"
	selectNextKey = "SELECT (SELECT key FROM pager_records WHERE key >= $1 ORDER BY key LIMIT 1)"
)

// A cursor fetches few rows at first, since most are dropped early, and then more.
const (
	firstPage = 4
	maxPage   = 256
)

// A statement is one exchange with the server.
type statement func(context.Context, *pgx.Conn) error

type row struct{ key, value []byte }

func rowKey(space, key string) []byte { return []byte(space + "\x00" + key) }

// spaceEnd sorts after all the keys of a space, and before those of the next.
func spaceEnd(space string) []byte { return []byte(space + "\x01") }

// A reader is a store.Snapshot on whichever connection ask uses.
type reader struct {
	ask     func(statement) error
	release func()
}

func (r reader) Release() { r.release() }

func (r reader) Get(space, key string) ([]byte, error) {
	if isFormat(space, key) {
		return r.format()
	}
	rows, err := r.page(selectForward, rowKey(space, key), rowKey(space, key+"\x00"), 1)
	if err != nil {
		return nil, err
	}
	return rows[0].value, nil
}

func (r reader) format() ([]byte, error) {
	var format string
	err := r.ask(func(ctx context.Context, conn *pgx.Conn) error { return conn.QueryRow(ctx, selectFormat).Scan(&format) })
	return []byte(format), err
}

func (r reader) Scan(space string, span store.Span) store.Cursor {
	query, from, to := selectForward, rowKey(space, span.From), spaceEnd(space)
	if span.To != "" {
		to = rowKey(space, span.To)
	}
	if span.Reverse {
		query = selectReverse
	}
	var rows []row
	limit, more := firstPage, true
	return func() (key string, value []byte, err error) {
		if len(rows) == 0 {
			if !more {
				return "", nil, store.ErrNotFound
			}
			if rows, err = r.page(query, from, to, limit); err != nil {
				return "", nil, err
			}
			limit, more = min(4*limit, maxPage), len(rows) == limit
			if last := rows[len(rows)-1].key; span.Reverse {
				to = last
			} else {
				from = slices.Concat(last, []byte{0})
			}
		}
		next := rows[0]
		rows = rows[1:]
		return string(next.key[len(space)+1:]), next.value, nil
	}
}

// page returns at least one row, or store.ErrNotFound.
func (r reader) page(query string, from, to []byte, limit int) (page []row, err error) {
	err = r.ask(func(ctx context.Context, conn *pgx.Conn) error {
		var next row
		rows, _ := conn.Query(ctx, query, from, to, limit) // ForEachRow reports the error
		_, err := pgx.ForEachRow(rows, []any{&next.key, &next.value}, func() error {
			page = append(page, next)
			return nil
		})
		return err
	})
	if err == nil && len(page) == 0 {
		err = store.ErrNotFound
	}
	return page, err
}

func (r reader) Spaces() (spaces []string, err error) {
	for from := []byte{}; ; {
		var key []byte
		err := r.ask(func(ctx context.Context, conn *pgx.Conn) error {
			return conn.QueryRow(ctx, selectNextKey, from).Scan(&key)
		})
		if err != nil || key == nil {
			return spaces, err
		}
		space, _, _ := strings.Cut(string(key), "\x00")
		spaces, from = append(spaces, space), spaceEnd(space)
	}
}

// A snapshot is a read-only transaction on a connection from the pool.
type snapshot struct {
	backend *Backend
	conn    *pgxpool.Conn
}

func (s snapshot) ask(do statement) error {
	return s.backend.within(func(ctx context.Context) error { return do(ctx, s.conn.Conn()) })
}

func (s snapshot) Release() {
	_ = s.ask(exec("ROLLBACK"))
	s.conn.Release() // the pool drops a connection that is broken or still in a transaction
}
