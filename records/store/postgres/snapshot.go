package postgres

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pager/pager/records/store"
)

const (
	// PostgreSQL takes the snapshot at the first query, so an empty SELECT follows BEGIN.
	beginSnapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT"

	// A process that does not lead cannot know what has changed, so its cache lasts for
	// one snapshot. It is small, and little is read ahead for it.
	snapshotCacheBytes = 1 << 20
	snapshotReadAhead  = 4
)

// A snapshot is a read-only transaction on a connection from the pool. It is safe for
// concurrent use.
type snapshot struct {
	backend *Backend
	mu      sync.Mutex // held while a statement runs on conn
	conn    *pgxpool.Conn
}

// readFromServer is Read for a backend that does not lead.
func (b *Backend) readFromServer() (store.Snapshot, error) {
	s, err := b.beginSnapshot()
	if err != nil {
		return nil, err
	}
	return reader{
		cache:     &lockedCache{cache: &cache{limit: snapshotCacheBytes}},
		run:       s.run,
		readAhead: snapshotReadAhead,
		release:   s.release,
		fetching:  new(sync.Mutex),
	}, nil
}

func (b *Backend) beginSnapshot() (*snapshot, error) {
	s := &snapshot{backend: b}
	err := b.withTimeout(func(ctx context.Context) (err error) {
		s.conn, err = b.pool.Acquire(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := s.run(exec(beginSnapshot)); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

func (s *snapshot) run(stmt statement) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.backend.withTimeout(func(ctx context.Context) error { return stmt(ctx, s.conn.Conn()) })
}

func (s *snapshot) release() {
	_ = s.run(exec("ROLLBACK"))
	s.conn.Release() // the pool drops a connection that is broken or still in a transaction
}
