package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// sessionSettings are sent after connecting, because a connection pooler may refuse them
// as startup parameters.
//
//   - The planner settings make every statement use the primary key. Otherwise a plan
//     that was made while the table was tiny could keep scanning it after it has grown.
//   - The TCP settings make the server release the lock of a machine that has vanished.
//   - lz4 compresses large values several times as fast as the default, if the server has it.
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
	SELECT set_config(name, 'lz4', false) FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals);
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
	cacheBytes, err := cutCacheSize(config.ConnConfig.RuntimeParams)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	// Behind a pooler the settings would reach other clients, so the check comes first.
	err = refusePooler(ctx, conn)
	if err == nil {
		err = applySettings(ctx, conn)
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("PostgreSQL: %w", err), conn.Close(ctx))
	}
	config.AfterConnect = applySettings
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, nil, errors.Join(err, conn.Close(ctx))
	}
	return newBackend(pool, cacheBytes), conn, nil
}

func applySettings(ctx context.Context, conn *pgx.Conn) error {
	return conn.PgConn().Exec(ctx, sessionSettings).Close()
}

// cutCacheSize returns the URL's cache_mb in bytes, and removes it from the parameters
// that go to the server.
func cutCacheSize(parameters map[string]string) (int, error) {
	text, ok := parameters["cache_mb"]
	if !ok {
		return defaultCacheBytes, nil
	}
	delete(parameters, "cache_mb")
	const most = 2047 // so that the bytes fit in 32 bits
	megabytes, err := strconv.Atoi(text)
	if err != nil || megabytes < 1 || megabytes > most {
		return 0, fmt.Errorf("cache_mb in the PostgreSQL URL must be a whole number from 1 to %d", most)
	}
	return megabytes << 20, nil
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
	if config.ConnConfig.ConnectTimeout == 0 {
		// This timeout is for each host, so a dead host leaves time to try the next.
		config.ConnConfig.ConnectTimeout = responseTimeout / 2
	}
	return config, nil
}
