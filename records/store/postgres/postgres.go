// Package postgres keeps a store in PostgreSQL 14 or later:
//
//	db, err := postgres.Connect(ctx, "postgres://user:password@host/database")
//
// A database has one leader at a time, which is the process that holds an advisory lock.
// Only the leader writes, on the connection that holds the lock. It also puts a random
// token in the database, and each of its commits checks that the token is still there. A
// leader that is in any doubt is deposed, and its [Backend] never leads again. [Connect]
// and [Lead] then open another.
//
// As the only writer, the leader can keep a cache that is always true. The cache holds
// whole ranges of keys, so it also answers for keys that do not exist, and for scans. A
// commit whose reads it can answer takes one round trip.
//
// The package creates four tables:
//
//	pager_format    the store's format, in one row
//	pager_leader    the leader's token, in one row
//	pager_records   the space, a zero byte and the key -> value
//	pager_requests  what standbys have asked of the leader, and its answers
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
	pool       *pgxpool.Pool   // for all but the leader's own statements
	term       context.Context // its cause is ErrDeposed or store.ErrClosed
	endTerm    context.CancelCauseFunc
	listener   listener
	goroutines sync.WaitGroup // the heartbeat and the listener

	expectsStandbys bool // it came from Await

	mu     sync.Mutex // held while a statement runs on leader
	leader *pgx.Conn  // the connection that holds the lock, or nil after OpenReader
	token  string     // what this leader put in pager_leader

	versionMu sync.Mutex
	version   *version // the latest
}

func newBackend(pool *pgxpool.Pool, cacheBytes int) *Backend {
	b := &Backend{pool: pool}
	b.term, b.endTerm = context.WithCancelCause(context.Background())
	b.listener.subscribers = map[string]chan struct{}{}
	b.listener.start = sync.OnceFunc(func() { b.goroutines.Go(b.listen) })
	b.version = newVersion(b)
	b.version.publish(&cache{limit: cacheBytes})
	return b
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
	b.expectsStandbys = true
	b.goroutines.Go(b.sendHeartbeats)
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
	if err := b.takeOver(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Read begins a snapshot. The leader reads from its cache, and any other backend on a
// connection of its own.
func (b *Backend) Read() (store.Snapshot, error) {
	if b.leader == nil {
		return b.readFromServer()
	}
	return b.readAsLeader()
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
	r := reader{
		cache:     &b.version.cache, // only the writer replaces the version, so it needs no lock
		run:       b.runAsLeader,
		readAhead: leaderReadAhead,
		release:   func() {},
		fetching:  new(sync.Mutex),
	}
	return transaction{reader: r, backend: b}, nil
}

// Close gives up the lock, so that another process can lead at once.
func (b *Backend) Close() error {
	if b.leader != nil {
		_ = b.runAsLeader(unlock) // if this fails, the server unlocks soon after the connection ends
	}
	b.endTerm(store.ErrClosed)
	b.goroutines.Wait()
	b.pool.Close()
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

// runOnPool runs a statement on any connection but the leader's. It gives up when ctx is done.
func (b *Backend) runOnPool(ctx context.Context, stmt statement) error {
	return b.withTimeout(func(limited context.Context) error {
		limited, cancel := context.WithCancel(limited)
		defer cancel()
		stopWatching := context.AfterFunc(ctx, cancel)
		defer stopWatching()
		return b.pool.AcquireFunc(limited, func(conn *pgxpool.Conn) error { return stmt(limited, conn.Conn()) })
	})
}
