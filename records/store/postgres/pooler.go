package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrPooler is returned for a connection that has no session of its own on the server.
var ErrPooler = errors.New("the URL leads to a connection pooler in transaction or statement mode, such as PgBouncer, " +
	"which cannot hold the leader's lock: connect to PostgreSQL directly, or set pool_mode = session")

// refusePooler returns ErrPooler if it can show that conn shares its session with other
// clients. It leaves no setting or prepared statement behind in such a session.
func refusePooler(ctx context.Context, conn *pgx.Conn) error {
	first, err := sessionID(ctx, conn.PgConn())
	if err != nil {
		return err
	}
	if first == fmt.Sprint(conn.PgConn().PID()) {
		return nil // a pooler makes up the id that it gives when a client connects
	}

	// A pooler in session mode is fine. Any other gives the idle session to a second client,
	// or gives this client another session while the second keeps one busy.
	other, err := pgconn.ConnectConfig(ctx, &conn.Config().Config)
	if err != nil {
		return err
	}
	defer other.Close(ctx)
	if err := other.Exec(ctx, "BEGIN").Close(); err != nil {
		return fmt.Errorf("%w (%w)", ErrPooler, err)
	}
	others, err := sessionID(ctx, other)
	if err != nil {
		return err
	}
	if others == first {
		return ErrPooler
	}
	second, err := sessionID(ctx, conn.PgConn())
	if err == nil && second != first {
		return ErrPooler
	}
	return err
}

// sessionID returns the id of the server's process that runs the connection's next statement.
func sessionID(ctx context.Context, conn *pgconn.PgConn) (string, error) {
	results, err := conn.Exec(ctx, "SELECT pg_backend_pid()").ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[0].Rows[0][0]), nil
}
