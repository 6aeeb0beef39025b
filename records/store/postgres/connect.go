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

// sessionSettings are sent after connecting, because a connection pooler may refuse them
// as startup parameters.
//
//   - The planner settings make every statement use the primary key. Otherwise a plan
//     that was made while the table was tiny could keep scanning it after it has grown.
//   - The TCP settings make the server release the lock of a machine that has vanished.
//   - The last statement makes commits synchronous even if the database's default is not.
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

// errURL replaces the driver's error, which may quote the URL, or show part of a password
// that it took for a host.
var errURL = errors.New("the PostgreSQL URL cannot be read: write it as postgres://user:password@host:5432/database, " +
	"with any of @ / ? # % in the password percent-encoded, and check its options and the files that they name")

// connect returns a backend that can read, and a separate connection for the caller.
func connect(ctx context.Context, url string) (*Backend, *pgx.Conn, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	readers, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, nil, errors.Join(err, conn.Close(ctx))
	}
	b := &Backend{readers: readers}
	b.term, b.endTerm = context.WithCancelCause(context.Background())
	return b, conn, nil
}

func parseURL(url string) (*pgxpool.Config, error) {
	// An @ after the host usually means that the password has an unescaped / ? or #.
	_, rest, _ := strings.Cut(url, "://")
	if afterHost := strings.IndexAny(rest, "/?#"); afterHost >= 0 && strings.Contains(rest[afterHost:], "@") {
		return nil, errURL
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errURL
	}
	// Refuse replicas. A replica has its own advisory locks, so it would allow a second leader.
	config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	config.ConnConfig.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		return conn.Exec(ctx, sessionSettings).Close()
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		// This timeout is for each host, so a dead host leaves time to try the next.
		config.ConnConfig.ConnectTimeout = responseTimeout / 2
	}
	return config, nil
}

// createTables makes PostgreSQL vacuum pager_records sooner than by default, because its
// rows are rewritten often.
const createTables = `
	CREATE TABLE pager_records (key bytea PRIMARY KEY, value bytea NOT NULL) WITH (autovacuum_vacuum_scale_factor = 0.05);
	CREATE TABLE pager_format AS SELECT %d AS version`

// prepareTables creates the tables if they are missing, and otherwise checks the format.
// The caller must hold the lock, so that two processes do not both create them.
func prepareTables(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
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
