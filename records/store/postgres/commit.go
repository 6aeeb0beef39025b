package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/pager/pager/records/store"
)

const (
	applyWrites = `
		WITH deleted AS (DELETE FROM pager_records WHERE key = ANY($1))
		INSERT INTO pager_records SELECT unnest($2::bytea[]), unnest($3::bytea[])
		ON CONFLICT (key) DO UPDATE SET value = excluded.value`

	selectFormat = "SELECT version::text FROM pager_format"
	updateFormat = "UPDATE pager_format SET version = $1::text::integer"

	// statementBytes is about how many bytes go into one statement. A large commit is
	// split, so that each statement is answered within responseTimeout.
	statementBytes = 2 << 20
)

// isFormat reports whether a key is the store's format. That key is kept in table
// pager_format, and not with the records.
func isFormat(space, key string) bool { return space == store.FormatSpace && key == store.FormatKey }

// A transaction is a store.Transaction on the connection that holds the lock.
type transaction struct{ reader }

// Commit applies the writes. A single statement is atomic by itself, so only a commit of
// several statements needs BEGIN and COMMIT.
func (t transaction) Commit(writes []store.Write) error {
	statements := statementsFor(writes)
	if len(statements) == 1 {
		return t.run(statements[0])
	}
	if err := t.run(exec("BEGIN")); err != nil {
		return err
	}
	for _, s := range statements {
		if err := t.run(s); err != nil {
			rollbackErr := t.run(exec("ROLLBACK"))
			return errors.Join(err, rollbackErr)
		}
	}
	return t.run(commitOrFail)
}

// commitOrFail sends COMMIT and checks the answer. For a transaction that has failed, the
// server returns no error but rolls back.
func commitOrFail(ctx context.Context, conn *pgx.Conn) error {
	tag, err := conn.Exec(ctx, "COMMIT")
	if err == nil && tag.String() != "COMMIT" {
		return pgx.ErrTxCommitRollback
	}
	return err
}

func statementsFor(writes []store.Write) []statement {
	var statements []statement
	var deleted, keys, values [][]byte
	size := 0
	for _, w := range writes {
		if size >= statementBytes {
			statements = append(statements, exec(applyWrites, deleted, keys, values))
			deleted, keys, values = nil, nil, nil
			size = 0
		}
		key := rowKey(w.Space, w.Key)
		size += len(key) + len(w.Value)
		switch {
		case isFormat(w.Space, w.Key):
			statements = append(statements, exec(updateFormat, string(w.Value)))
		case w.Value == nil:
			deleted = append(deleted, key)
		default:
			keys = append(keys, key)
			values = append(values, w.Value)
		}
	}
	return append(statements, exec(applyWrites, deleted, keys, values))
}

func exec(sql string, args ...any) statement {
	return func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql, args...)
		return err
	}
}
