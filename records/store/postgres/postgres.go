// Package postgres keeps a store in PostgreSQL 14 or later:
//
//	backend, err := postgres.Open(ctx, "postgres://user:password@host/database")
//	...
//	db := store.New(backend)
//
// A database has one leader at a time, which is the backend that holds an advisory lock.
// The leader writes only on the connection that holds the lock, so it cannot commit once
// it has lost the lock. Such a backend is deposed, and never leads again. Close it and
// open another.
//
// The package creates two tables:
//
//	pager_format   the store's format, in one row
//	pager_records  the space, a zero byte and the key -> value
//
// No error contains the URL's password.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pager/pager/records/store"
)

var (
	// ErrDeposed is returned by a backend that can no longer be sure that it is the
	// leader. A commit that fails with this error may have been applied.
	ErrDeposed = errors.New("the connection that held the leader's lock is lost")
	// ErrNoTables is returned by OpenReader for a database that has never had a leader.
	ErrNoTables = errors.New("the database has no store in it")
)

// A Backend is a [store.Backend] in a PostgreSQL database.
type Backend struct {
	readers    *pgxpool.Pool
	term       context.Context // its cause is ErrDeposed or store.ErrClosed
	endTerm    context.CancelCauseFunc
	heartbeats sync.WaitGroup

	mu     sync.Mutex // held while a statement runs on leader
	leader *pgx.Conn  // the connection that holds the lock, or nil after OpenReader
}

// Open becomes the leader of a database, or returns store.ErrLocked if another process is
// the leader. As with a file, the lock is held until the backend is closed or its process
// ends. ctx applies only to the opening.
func Open(ctx context.Context, url string) (*Backend, error) { return open(ctx, url, tryLock) }

// Await waits until it can become the leader of a database, as a standby does. ctx
// applies only to the wait. The wait also ends if the server cannot be reached.
//
// The backend then sends a heartbeat every second. If those stop, the server ends its
// session, so that another standby can take over.
func Await(ctx context.Context, url string) (*Backend, error) {
	b, err := open(ctx, url, awaitLock)
	if err != nil {
		return nil, err
	}
	b.heartbeats.Go(b.sendHeartbeats)
	return b, nil
}

// OpenReader returns a read-only backend. It takes no lock, so it works while another
// process is the leader.
func OpenReader(ctx context.Context, url string) (*Backend, error) {
	b, conn, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	if err := checkFormat(ctx, conn); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func open(ctx context.Context, url string, lock func(context.Context, *pgx.Conn) error) (*Backend, error) {
	b, conn, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	b.leader = conn
	if err := lock(ctx, conn); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	if err := prepareTables(ctx, conn); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Read begins a snapshot on a connection of its own.
func (b *Backend) Read() (store.Snapshot, error) {
	s := snapshot{backend: b}
	err := b.withTimeout(func(ctx context.Context) (err error) {
		s.conn, err = b.readers.Acquire(ctx)
		if err != nil {
			return err
		}
		_, err = s.conn.Exec(ctx, beginSnapshot)
		return err
	})
	if err != nil {
		if s.conn != nil {
			s.Release()
		}
		return nil, err
	}
	return reader{run: s.run, release: s.Release}, nil
}

// Write begins a transaction. Only the leader writes, so the data cannot change between
// its reads. No transaction is therefore needed on the server until Commit.
func (b *Backend) Write() (store.Transaction, error) {
	if b.leader == nil {
		return nil, store.ErrReadOnly
	}
	if err := context.Cause(b.term); err != nil {
		return nil, err
	}
	return transaction{reader: reader{run: b.runAsLeader, release: func() {}}}, nil
}

// Close gives up the lock, so that another process can lead at once.
func (b *Backend) Close() error {
	if b.leader != nil {
		_ = b.runAsLeader(unlock) // if this fails, the server unlocks soon after the connection ends
	}
	b.endTerm(store.ErrClosed)
	b.heartbeats.Wait()
	b.readers.Close()
	if b.leader != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		_ = b.leader.Close(b.term) // the connection may be broken, and nothing is pending on it
	}
	return nil
}

// withTimeout calls fn with a context that is done after responseTimeout, or when the
// backend is deposed or closed.
func (b *Backend) withTimeout(fn func(context.Context) error) error {
	if err := context.Cause(b.term); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(b.term, responseTimeout)
	defer cancel()
	if err := fn(ctx); err != nil {
		return fmt.Errorf("PostgreSQL: %w", err)
	}
	return nil
}
