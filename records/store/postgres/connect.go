package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pager/pager/records/store"
)

// sessionSettings are sent after connecting, since a pooler may refuse them before.
//
// Every statement is best served by the primary key, also once a table that was
// tiny when it was planned has grown. The TCP settings free the lock of a machine
// that has vanished, and commits are synced even where the default is not to.
const sessionSettings = `
	SET plan_cache_mode = force_generic_plan;
	SET enable_seqscan = off;
	SET enable_bitmapscan = off;
	SET jit = off;
	SET tcp_keepalives_idle = 5;
	SET tcp_keepalives_interval = 1;
	SET tcp_user_timeout = '15s';
	SET idle_in_transaction_session_timeout = '1min';
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

// The driver's own words may quote the URL, or take part of a password for a host.
var errURL = errors.New("the PostgreSQL URL cannot be read: write it as postgres://user:password@host:5432/database, " +
	"with any of @ / ? # % in the password percent-encoded, and check its options and the files that they name")

// connect returns a backend that can read, and one more connection.
func connect(ctx context.Context, url string) (*Backend, *pgx.Conn, error) {
	config, err := parse(url)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	b := &Backend{}
	if b.readers, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, nil, errors.Join(err, conn.Close(ctx))
	}
	b.life, b.end = context.WithCancelCause(context.Background())
	return b, conn, nil
}

func parse(url string) (*pgxpool.Config, error) {
	_, rest, _ := strings.Cut(url, "://")
	if afterHost := strings.IndexAny(rest, "/?#"); afterHost >= 0 && strings.Contains(rest[afterHost:], "@") {
		return nil, errURL
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errURL
	}
	// A replica would grant the lock too, to a second leader.
	config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	config.ConnConfig.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		return conn.Exec(ctx, sessionSettings).Close()
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = patience / 2 // for each host, so that a dead one leaves time for the next
	}
	return config, nil
}

// The records are rewritten often, so they are vacuumed sooner than by default.
const createTables = `
	CREATE TABLE pager_records (key bytea PRIMARY KEY, value bytea NOT NULL) WITH (autovacuum_vacuum_scale_factor = 0.05);
	CREATE TABLE pager_format AS SELECT %d AS version`

// prepareTables needs the lock, so that two processes do not both create them.
func prepareTables(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := checkFormat(ctx, conn); !errors.Is(err, ErrNoTables) {
		return err
	}
	if _, err := conn.Exec(ctx, fmt.Sprintf(createTables, store.FirstFormat)); err != nil {
		return fmt.Errorf("PostgreSQL: create the tables: %w", err)
	}
	return nil
}

func checkFormat(ctx context.Context, conn *pgx.Conn) error {
	const undefinedTable = "42P01"
	var format int
	err := conn.QueryRow(ctx, "SELECT version FROM pager_format").Scan(&format)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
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
