package postgres

import (
	"context"
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/pager/pager/records/store"
)

// Restore creates or replaces the store in a database with a backup. The store then has
// the backup's format. Restore uses one transaction, which commits only if the whole
// backup is intact. It returns store.ErrLocked for a database that has a leader.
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
		// Use DELETE, because after TRUNCATE a backup that is already running would see an
		// empty table.
		const deleteAll = "SET LOCAL statement_timeout = 0; DELETE FROM pager_records; DELETE FROM pager_requests"
		if _, err := tx.Exec(ctx, deleteAll); err != nil {
			return err
		}
		rows := pgx.CopyFromFunc(source.nextRow)
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{"pager_records"}, []string{"key", "value"}, rows); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, updateFormat, source.format)
		return err
	})
	if err == nil {
		return nil
	}
	if source.readErr != nil {
		return source.readErr
	}
	return fmt.Errorf("PostgreSQL: %w", err)
}

// A backupSource turns a backup into rows of pager_records.
type backupSource struct {
	next   func() (store.Write, error, bool)
	format string
	// readErr is kept here, because the error of a failed COPY has only its text.
	readErr error
}

// nextRow returns the next row, or nil after the last.
func (s *backupSource) nextRow() ([]any, error) {
	w, err, ok := s.next()
	if !ok || err != nil {
		s.readErr = err
		return nil, err
	}
	if isFormat(w.Space, w.Key) {
		s.format = string(w.Value)
		return s.nextRow()
	}
	return []any{[]byte(rowKey(w.Space, w.Key)), w.Value}, nil
}
