package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/records/store"
)

const (
	// lockID is "pager" in ASCII. Each database has advisory locks of its own.
	lockID = 0x7061676572
	// responseTimeout is how long the backend waits for an answer from the server, and
	// how long the server waits for a heartbeat.
	responseTimeout   = 8 * time.Second
	heartbeatInterval = time.Second
	lockPollInterval  = 250 * time.Millisecond
)

func tryLock(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	var locked bool
	if err := conn.QueryRow(ctx, "SELECT pg_try_advisory_lock($1)", int64(lockID)).Scan(&locked); err != nil {
		return fmt.Errorf("PostgreSQL: ask for the leader's lock: %w", err)
	}
	if !locked {
		return store.ErrLocked
	}
	return nil
}

// awaitLock waits for the lock. It polls, because a query that blocks on the server would
// look the same as a dead server.
func awaitLock(ctx context.Context, conn *pgx.Conn) error {
	// Make the server end this session, and so release the lock, if the session goes silent.
	setCtx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	if _, err := conn.Exec(setCtx, fmt.Sprint("SET idle_session_timeout = ", responseTimeout.Milliseconds())); err != nil {
		return fmt.Errorf("PostgreSQL 14 or later is needed: %w", err)
	}
	for {
		if err := tryLock(ctx, conn); !errors.Is(err, store.ErrLocked) {
			return err
		}
		if err := backoff.Sleep(ctx, lockPollInterval); err != nil {
			return err
		}
	}
}

// takeOver makes a new token the leader's, so that no earlier leader can commit again. It
// waits for a commit that one of them has begun.
func (b *Backend) takeOver() error {
	b.token = rand.Text()
	if err := b.runAsLeader(exec("UPDATE pager_leader SET token = $1", b.token)); err != nil {
		return err
	}
	return b.runAsLeader(exec(deleteOldRequests))
}

// provingLead returns a statement that runs a query, and fails unless its result is true.
func provingLead(sql string, args ...any) statement {
	return func(ctx context.Context, conn *pgx.Conn) error {
		var leads bool
		if err := conn.QueryRow(ctx, sql, args...).Scan(&leads); err != nil {
			return err
		}
		if !leads {
			return errors.New("another process has taken over")
		}
		return nil
	}
}

func unlock(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, "SELECT pg_advisory_unlock_all()")
	return err
}

// Confirm asks the server whether this backend is still the leader, and returns nil if it
// is. Call it before doing something that only the leader may do. It relies on no clock,
// so it is correct even in a process that has just resumed from a pause.
func (b *Backend) Confirm() error {
	return b.runAsLeader(provingLead("SELECT EXISTS (SELECT FROM pager_leader WHERE token = $1)", b.token))
}

// Term returns a context that is done when the backend is deposed or closed.
func (b *Backend) Term() context.Context { return b.term }

func (b *Backend) sendHeartbeats() {
	for {
		if err := backoff.Sleep(b.term, heartbeatInterval); err != nil {
			return
		}
		_ = b.Confirm() // a failure that matters ends the term, and so this loop
	}
}

// runAsLeader runs a statement on the connection that holds the lock. If it fails in a
// way that leaves the lock or the statement's effect in doubt, the backend is deposed.
func (b *Backend) runAsLeader(stmt statement) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.leader == nil {
		return store.ErrReadOnly
	}
	err := b.withTimeout(func(ctx context.Context) error { return stmt(ctx, b.leader) })
	if err == nil || b.wasCleanlyRejected(err) {
		return err
	}
	b.endTerm(fmt.Errorf("%w: %w", ErrDeposed, err))
	return context.Cause(b.term)
}

// wasCleanlyRejected reports whether the server rejected a statement and kept the session,
// as it does when its disk is full. Only then is it certain that nothing was applied.
func (b *Backend) wasCleanlyRejected(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.SeverityUnlocalized == "ERROR" && !b.leader.IsClosed()
}
