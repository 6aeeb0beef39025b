package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/pager/pager/records/store"
)

const (
	// applyWrites changes nothing unless $1 is still the leader's token, and returns whether
	// it is. The lock on that row keeps a successor out until the commit has ended.
	applyWrites = `
		WITH leader AS (SELECT FROM pager_leader WHERE token = $1 FOR SHARE),
		deleted AS (DELETE FROM pager_records WHERE key = ANY($2) AND EXISTS (TABLE leader)),
		written AS (
			INSERT INTO pager_records SELECT unnest($3::bytea[]), unnest($4::bytea[]) FROM leader
			ON CONFLICT (key) DO UPDATE SET value = excluded.value),
		answered AS (
			UPDATE pager_requests SET answer = given.answer
			FROM leader, unnest($5::text[], $6::bytea[]) AS given(id, answer)
			WHERE pager_requests.id = given.id
			RETURNING pg_notify('pager_answers', given.id))
		SELECT EXISTS (TABLE leader)`

	selectFormat = "SELECT version::text FROM pager_format"
	updateFormat = "UPDATE pager_format SET version = $1::text::integer"

	// statementBytes is about how many bytes go into one statement. It is above the store's
	// limit for a shared commit, so only a very large Update is split. Each part of that is
	// then answered within responseTimeout.
	statementBytes = 8 << 20
)

// isFormat reports whether a key is the store's format. That key is kept in table
// pager_format, and not with the records.
func isFormat(space, key string) bool { return space == store.FormatSpace && key == store.FormatKey }

// A transaction is a store.Transaction on the connection that holds the lock.
type transaction struct {
	reader
	backend *Backend
}

// Confirm proves that what the transaction has read is still the latest.
func (t transaction) Confirm() error { return t.backend.Confirm() }

// Commit applies the writes to the database, and then to the cache.
func (t transaction) Commit(writes []store.Write) error {
	statements, changes := t.backend.statementsFor(writes)
	return t.backend.advance(func(c *cache) error {
		if err := t.runAtomically(statements); err != nil {
			return err
		}
		c.apply(changes)
		return nil
	})
}

// runAtomically runs all of the statements or none. A single statement is atomic by
// itself, so only several need BEGIN and COMMIT.
func (t transaction) runAtomically(statements []statement) error {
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

// statementsFor returns the statements of a commit, and its changes to pager_records.
func (b *Backend) statementsFor(writes []store.Write) (statements []statement, changes []row) {
	changes = make([]row, 0, len(writes))
	var args writeArguments
	for _, w := range writes {
		if args.size >= statementBytes {
			statements = append(statements, args.statement(b.token))
			args = writeArguments{}
		}
		switch {
		case isFormat(w.Space, w.Key):
			statements = append(statements, exec(updateFormat, string(w.Value)))
		case w.Space == store.AnswerSpace:
			args.addAnswer(w.Key, w.Value)
		default:
			change := row{key: rowKey(w.Space, w.Key), value: w.Value}
			changes = append(changes, change)
			args.addChange(change)
		}
	}
	return append(statements, args.statement(b.token)), changes
}

// writeArguments collects the arguments of one applyWrites.
type writeArguments struct {
	deleted      [][]byte
	keys, values [][]byte
	requestIDs   []string
	answers      [][]byte
	size         int
}

func (a *writeArguments) addChange(change row) {
	a.size += len(change.key) + len(change.value)
	if change.value == nil {
		a.deleted = append(a.deleted, []byte(change.key))
		return
	}
	a.keys = append(a.keys, []byte(change.key))
	a.values = append(a.values, change.value)
}

func (a *writeArguments) addAnswer(requestID string, answer []byte) {
	a.size += len(requestID) + len(answer)
	a.requestIDs = append(a.requestIDs, requestID)
	a.answers = append(a.answers, answer)
}

func (a *writeArguments) statement(token string) statement {
	return provingLead(applyWrites, token, a.deleted, a.keys, a.values, a.requestIDs, a.answers)
}

func exec(sql string, args ...any) statement {
	return func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql, args...)
		return err
	}
}
