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

	// statementSize is about how many bytes go into one statement, so that each is
	// answered in time, however large the commit.
	statementSize = 2 << 20
)

// isFormat reports whether a key is the one that table pager_format holds.
func isFormat(space, key string) bool { return space == store.FormatSpace && key == store.FormatKey }

type transaction struct{ reader }

// Commit needs a transaction on the server only if it takes several statements.
func (t transaction) Commit(writes []store.Write) error {
	statements := statementsFor(writes)
	if len(statements) == 1 {
		return t.ask(statements[0])
	}
	if err := t.ask(exec("BEGIN")); err != nil {
		return err
	}
	for _, s := range statements {
		if err := t.ask(s); err != nil {
			return errors.Join(err, t.ask(exec("ROLLBACK")))
		}
	}
	return t.ask(commitOrFail)
}

// commitOrFail checks the answer, since the server accepts COMMIT for a transaction
// that has failed, and rolls it back.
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
		if size >= statementSize {
			statements = append(statements, exec(applyWrites, deleted, keys, values))
			deleted, keys, values, size = nil, nil, nil, 0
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
