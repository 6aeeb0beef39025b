package postgres

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/pager/pager/records/store"
)

// Restore replaces the store in a database, if there is one, with a backup, whose
// format it then has. It is one transaction, which commits only if the whole backup
// is good. It returns store.ErrLocked for a database that has a leader.
func Restore(ctx context.Context, url string, backup io.Reader) error {
	b, err := Open(ctx, url)
	if err != nil {
		return err
	}
	defer b.Close()
	next, stop := iter.Pull2(store.ReadBackup(backup))
	defer stop()
	source := backupSource{next: next, format: strconv.Itoa(store.FirstFormat)}
	err = pgx.BeginFunc(ctx, b.leader, func(tx pgx.Tx) error {
		// TRUNCATE would show an empty table to a backup that had begun before it.
		if _, err := tx.Exec(ctx, "SET LOCAL statement_timeout = 0; DELETE FROM pager_records"); err != nil {
			return err
		}
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{"pager_records"}, []string{"key", "value"}, pgx.CopyFromFunc(source.row)); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, updateFormat, source.format)
		return err
	})
	if err != nil {
		return cmp.Or(source.unreadable, fmt.Errorf("PostgreSQL: %w", err))
	}
	return nil
}

// A backupSource turns a backup into rows of pager_records.
type backupSource struct {
	next       func() (store.Write, error, bool)
	format     string
	unreadable error // kept here, since the server's answer to a failed copy has only its text
}

// row returns the next row, or nil after the last.
func (s *backupSource) row() ([]any, error) {
	w, err, ok := s.next()
	if !ok || err != nil {
		s.unreadable = err
		return nil, err
	}
	if isFormat(w.Space, w.Key) {
		s.format = string(w.Value)
		return s.row()
	}
	return []any{rowKey(w.Space, w.Key), w.Value}, nil
}
