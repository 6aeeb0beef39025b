// Package postgres keeps a store in PostgreSQL 14 or later:
//
//	backend, err := postgres.Open(ctx, "postgres://user:password@host/database")
//	...
//	db := store.New(backend)
//
// A database has one leader at a time: the holder of an advisory lock. The leader
// writes only on the connection that holds the lock, so it cannot commit once it
// has lost it. A backend never leads again after that; close it and open another.
//
// It creates two tables:
//
//	pager_format   the store's format version, in one row
//	pager_records  the space, a zero byte and the key -> value
//
// No error shows the URL's password.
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
	// ErrDeposed is returned by a backend that can no longer prove that it leads.
	// A commit that fails with it may have been applied.
	ErrDeposed = errors.New("the connection that held the leader's lock is lost")
	// ErrNoTables is returned by OpenReader for a database that has never been led.
	ErrNoTables = errors.New("the database has no store in it")
)

// A Backend is a [store.Backend] in a PostgreSQL database.
type Backend struct {
	readers *pgxpool.Pool
	life    context.Context // ends with ErrDeposed or store.ErrClosed
	end     context.CancelCauseFunc
	beating sync.WaitGroup

	mu     sync.Mutex // held for one statement
	leader *pgx.Conn  // holds the lock; nil in a reader
}

// Open leads a database, or returns store.ErrLocked if another process does. As
// with a file, the lock is held until the backend is closed or its process ends.
// ctx bounds only the opening.
func Open(ctx context.Context, url string) (*Backend, error) { return open(ctx, url, tryLock) }

// Await waits for its turn to lead a database, as a standby does. The backend then
// shows the server every second that it is alive, and is deposed if it falls silent.
// ctx bounds only the wait, which also ends if the server cannot be reached.
func Await(ctx context.Context, url string) (*Backend, error) {
	b, err := open(ctx, url, awaitLock)
	if err == nil {
		b.beating.Go(b.beat)
	}
	return b, err
}

// OpenReader returns a backend that reads beside the leader, and cannot write.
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
	if err = lock(ctx, conn); err == nil {
		err = prepareTables(ctx, conn)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Read begins a snapshot on a connection of its own.
func (b *Backend) Read() (store.Snapshot, error) {
	var conn *pgxpool.Conn
	err := b.within(func(ctx context.Context) (err error) {
		if conn, err = b.readers.Acquire(ctx); err == nil {
			_, err = conn.Exec(ctx, beginSnapshot)
		}
		return err
	})
	s := snapshot{backend: b, conn: conn}
	if err != nil {
		if conn != nil {
			s.Release()
		}
		return nil, err
	}
	return reader{s.ask, s.Release}, nil
}

// Write begins a transaction. Nobody else writes, so it needs none on the server
// until it commits: its reads see the latest commit.
func (b *Backend) Write() (store.Transaction, error) {
	if b.leader == nil {
		return nil, store.ErrReadOnly
	}
	if err := context.Cause(b.life); err != nil {
		return nil, err
	}
	return transaction{reader{b.lead, func() {}}}, nil
}

// Close gives up the lock, so that another process can lead at once.
func (b *Backend) Close() error {
	if b.leader != nil {
		_ = b.lead(unlock) // the server also does it, a moment after the connection ends
	}
	b.end(store.ErrClosed)
	b.beating.Wait()
	b.readers.Close()
	if b.leader != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		_ = b.leader.Close(b.life) // it may be broken, and has nothing left to lose
	}
	return nil
}

// within gives fn a context that ends with the backend or with its patience.
func (b *Backend) within(fn func(context.Context) error) error {
	if err := context.Cause(b.life); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(b.life, patience)
	defer cancel()
	if err := fn(ctx); err != nil {
		return fmt.Errorf("PostgreSQL: %w", err)
	}
	return nil
}
