package postgres

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pager/pager/records/store"
)

const (
	// leaderReadAhead is how many rows the leader fetches for a key that it has not cached.
	leaderReadAhead = 64
	// readerPatience is how long a commit waits for the open snapshots to end.
	readerPatience = 2 * time.Millisecond
)

// A version is the leader's view of the database between two of its commits. Nobody else
// writes, so the cache is true, and what it lacks can be fetched with no transaction.
//
// Most snapshots end within microseconds, so a commit waits for them, and then hands the
// cache on to the next version. If some are still open after readerPatience, the commit
// pins their version: it begins a snapshot on the server for them, and hands on a copy.
type version struct {
	backend *Backend
	ready   chan struct{} // closed when the commit that leads to this version has ended
	cache   lockedCache

	users    atomic.Int64  // the open snapshots, and one more until the next commit
	unused   chan struct{} // closed when users falls to zero
	fetching sync.Mutex    // for the snapshots, so that the writer never queues behind them all
	pinned   atomic.Pointer[pin]
}

// A pin is the snapshot on the server that keeps a version readable, or why there is none.
type pin struct {
	snapshot *snapshot
	err      error
}

func newVersion(b *Backend) *version {
	v := &version{backend: b, ready: make(chan struct{}), unused: make(chan struct{})}
	v.users.Store(1)
	return v
}

// publish lets snapshots read the version.
func (v *version) publish(c *cache) {
	v.cache.cache = c
	close(v.ready)
}

func (v *version) release() {
	if v.users.Add(-1) == 0 {
		close(v.unused)
	}
}

// readAsLeader is Read for the leader. During a commit, it waits for that to end.
func (b *Backend) readAsLeader() (store.Snapshot, error) {
	b.versionMu.Lock()
	v := b.version
	v.users.Add(1)
	b.versionMu.Unlock()

	<-v.ready
	if err := context.Cause(b.term); err != nil {
		v.release()
		return nil, err
	}
	return reader{cache: &v.cache, run: v.run, readAhead: leaderReadAhead, release: v.release, fetching: &v.fetching}, nil
}

// run runs a statement that reads the database as of this version.
func (v *version) run(stmt statement) error {
	if v.pinned.Load() == nil {
		err := v.backend.runAsLeader(stmt)
		if v.pinned.Load() == nil { // otherwise the statement may have seen the next commit
			return err
		}
	}
	p := v.pinned.Load()
	if p.err != nil {
		return p.err
	}
	return p.snapshot.run(stmt)
}

// advance calls commit, which changes the database and the cache, and begins the next version.
func (b *Backend) advance(commit func(*cache) error) error {
	next := newVersion(b)
	b.versionMu.Lock()
	previous := b.version
	b.version = next
	b.versionMu.Unlock()

	c := previous.retire()
	defer next.publish(c)
	return commit(c)
}

// retire returns a cache that the version's snapshots do not use. After that, the database may change.
func (v *version) retire() *cache {
	v.release()
	select {
	case <-v.unused:
		return v.cache.cache
	case <-time.After(readerPatience):
	}
	s, err := v.backend.beginSnapshot()
	v.pinned.Store(&pin{snapshot: s, err: err})
	if err == nil {
		go func() { // Close waits for it, by closing the pool
			<-v.unused
			s.release()
		}()
	}
	return v.cache.clone()
}
