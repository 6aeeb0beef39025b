package postgres

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/pager/pager/records/store"
)

// Restore replaces the store in a database, if there is one, with a backup. It is
// one transaction, which commits only if the whole backup is good. It returns
// store.ErrLocked for a database that has a leader.
func Restore(ctx context.Context, url string, backup io.Reader) error {
	b, err := Open(ctx, url)
	if err != nil {
		return err
	}
	defer b.Close()
	next, stop := iter.Pull2(store.ReadBackup(backup))
	defer stop()
	var unreadable error // the server's answer to a failed copy has only its text
	rows := pgx.CopyFromFunc(func() ([]any, error) {
		w, err, ok := next()
		if unreadable = err; !ok || err != nil {
			return nil, err
		}
		return []any{rowKey(w.Space, w.Key), w.Value}, nil
	})
	err = pgx.BeginFunc(ctx, b.leader, func(tx pgx.Tx) error {
		// TRUNCATE would show an empty table to a backup that had begun before it.
		_, err := tx.Exec(ctx, "SET LOCAL statement_timeout = 0; DELETE FROM pager_records")
		if err == nil {
			_, err = tx.CopyFrom(ctx, pgx.Identifier{"pager_records"}, []string{"key", "value"}, rows)
		}
		return err
	})
	if err != nil {
		return cmp.Or(unreadable, fmt.Errorf("PostgreSQL: %w", err))
	}
	return nil
}
