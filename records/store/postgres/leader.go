package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pager/pager/records/store"
)

const (
	// lockID is "pager" in ASCII. Each database has advisory locks of its own.
	lockID = 0x7061676572
	// patience is how long each side waits for the other before it hangs up.
	patience  = 8 * time.Second
	heartbeat = time.Second
	lockPoll  = 250 * time.Millisecond
)

func tryLock(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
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

// awaitLock polls, because a wait on the server cannot be told from a dead server.
// The server is told first to end this session, and so its lock, if it goes silent.
func awaitLock(ctx context.Context, conn *pgx.Conn) error {
	setting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := conn.Exec(setting, fmt.Sprint("SET idle_session_timeout = ", patience.Milliseconds())); err != nil {
		return fmt.Errorf("PostgreSQL 14 or later is needed: %w", err)
	}
	for {
		if err := tryLock(ctx, conn); !errors.Is(err, store.ErrLocked) {
			return err
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func unlock(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, "SELECT pg_advisory_unlock_all()")
	return err
}

// Confirm asks the server, and returns nil if this backend still leads. Call it
// before doing what only the leader may do. It trusts no clock, so it is right
// also in a process that has just been woken.
func (b *Backend) Confirm() error {
	return b.lead(func(ctx context.Context, conn *pgx.Conn) error { return conn.Ping(ctx) })
}

// Term returns a context that ends when the backend is deposed or closed.
func (b *Backend) Term() context.Context { return b.life }

func (b *Backend) beat() {
	for b.life.Err() == nil {
		select {
		case <-time.After(heartbeat):
			_ = b.Confirm() // a failure ends b.life
		case <-b.life.Done():
		}
	}
}

// lead runs a statement on the connection that holds the lock.
func (b *Backend) lead(do statement) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.leader == nil {
		return store.ErrReadOnly
	}
	return b.judge(b.within(func(ctx context.Context) error { return do(ctx, b.leader) }))
}

// judge deposes the backend after any failure but a refusal by a server that keeps
// the session, as for a full disk. Only then is it certain that nothing was applied.
func (b *Backend) judge(err error) error {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	if err == nil || refused && refusal.SeverityUnlocalized == "ERROR" && !b.leader.IsClosed() {
		return err
	}
	b.end(fmt.Errorf("%w: %w", ErrDeposed, err))
	return context.Cause(b.life)
}
