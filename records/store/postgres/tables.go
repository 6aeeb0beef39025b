package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pager/pager/records/store"
)

const (
	// The tables that change often are vacuumed sooner than by default.
	createRecordTables = `
		CREATE TABLE pager_records (key bytea PRIMARY KEY, value bytea NOT NULL) WITH (autovacuum_vacuum_scale_factor = 0.05);
		CREATE TABLE pager_format AS SELECT %d AS version`
	// The first release did not have these.
	createLeaderTables = `
		CREATE TABLE pager_leader AS SELECT ''::text AS token;
		CREATE TABLE pager_requests (
			id text PRIMARY KEY, created timestamptz NOT NULL DEFAULT clock_timestamp(), body bytea NOT NULL, answer bytea);
		CREATE INDEX ON pager_requests (created) WHERE answer IS NULL`

	// tablesLockID is the advisory lock under which a process creates the tables.
	tablesLockID = lockID + 1
)

// prepareTables creates the tables that are missing, and checks the format.
func prepareTables(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	options := pgx.TxOptions{IsoLevel: pgx.ReadCommitted} // so as to see what the lock's last holder made
	err := pgx.BeginTxFunc(ctx, conn, options, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", int64(tablesLockID)); err != nil {
			return err
		}
		if err := createUnlessExists(ctx, tx, "pager_format", fmt.Sprintf(createRecordTables, store.FirstFormat)); err != nil {
			return err
		}
		return createUnlessExists(ctx, tx, "pager_leader", createLeaderTables)
	})
	if err != nil {
		return fmt.Errorf("PostgreSQL: create the tables: %w", err)
	}
	return checkFormat(ctx, conn)
}

func createUnlessExists(ctx context.Context, tx pgx.Tx, table, create string) error {
	const selectExists = "SELECT EXISTS (SELECT FROM pg_tables WHERE tablename = $1 AND schemaname = ANY(current_schemas(false)))"
	var exists bool
	if err := tx.QueryRow(ctx, selectExists, table).Scan(&exists); err != nil || exists {
		return err
	}
	_, err := tx.Exec(ctx, create)
	return err
}

func checkFormat(ctx context.Context, conn *pgx.Conn) error {
	const undefinedTable = "42P01"
	var format int
	err := conn.QueryRow(ctx, "SELECT version FROM pager_format").Scan(&format)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == undefinedTable {
		return ErrNoTables
	}
	if err == nil {
		err = store.CheckFormat(format)
	}
	if err != nil {
		return fmt.Errorf("PostgreSQL: table pager_format: %w", err)
	}
	return nil
}
