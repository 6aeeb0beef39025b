package show

import (
	"context"
	"sync"
)

// locks is a mutex for each key. Only the keys that are held take memory.
type locks struct {
	mu   sync.Mutex
	held map[string]chan struct{} // closed on release
}

// try takes a key's lock, or returns a channel that closes when it is released.
func (l *locks) try(key string) (unlock func(), released <-chan struct{}) {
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
		unlock, released := l.try(key)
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
