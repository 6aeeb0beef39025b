package show

import (
	"context"
	"sync"

	"github.com/pager/pager/item"
)

// locks is a mutex for each key. Only the keys that are held take memory.
type locks struct {
	mu   sync.Mutex
	held map[string]chan struct{} // closed on release
}

// tryLock takes a key's lock if it is free. Otherwise unlock is nil, and released is
// closed when the lock becomes free.
func (l *locks) tryLock(key string) (unlock func(), released <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if released, ok := l.held[key]; ok {
		return nil, released
	}
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	done := make(chan struct{})
	l.held[key] = done
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.held, key)
		close(done)
	}, nil
}

// lock waits for a key's lock until ctx ends.
func (l *locks) lock(ctx context.Context, key string) (unlock func(), err error) {
	for {
		unlock, released := l.tryLock(key)
		if unlock != nil {
			return unlock, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// lockItem waits for an item's lock. [Reconciler.Run] skips an item that is locked, so
// unlock also tells it to look again.
func (r *Reconciler) lockItem(ctx context.Context, id item.ID) (unlock func(), err error) {
	release, err := r.itemLocks.lock(ctx, string(id))
	if err != nil {
		return nil, err
	}
	return func() {
		release()
		r.records.NotifyPending()
	}, nil
}
