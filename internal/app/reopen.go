package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/records/store"
)

// reopenAgainAfter is how long a reopened file must last to be reopened once more. If the
// disk fails more often, the server ends, so that its supervisor and its operator notice.
const reopenAgainAfter = time.Minute

// runOnFile runs a pager on pager.db. After a failed fsync, it reopens the file and runs a new
// pager. It builds the first pager before it listens, so that a wrong setting fails the start.
func (s *Server) runOnFile(ctx context.Context) error {
	p, err := s.openPager(ctx)
	if err != nil {
		return err
	}
	defer func() { p.DB.Close() }() // of the last pager, once no request uses it

	return s.listenDuring(ctx, func(ctx context.Context) error {
		path := storePath(s.Config)
		var reopenedAt time.Time
		for {
			err := s.runUntilBroken(ctx, p)
			if !errors.Is(err, store.ErrMustReopen) || ctx.Err() != nil {
				return err
			}
			if time.Since(reopenedAt) < reopenAgainAfter {
				return fmt.Errorf("%s failed again soon after it was reopened; check its disk: %w", path, err)
			}
			s.Log.Error("The store is being reopened after a failed sync", "error", err)
			next, err := s.reopen(ctx, p)
			if err != nil {
				return fmt.Errorf("reopen %s after a failed sync; check its disk: %w", path, err)
			}
			p = next
			reopenedAt = time.Now()
		}
	})
}

// openPager opens pager.db, and has a new pager on it answer the server's requests.
func (s *Server) openPager(ctx context.Context) (*Pager, error) {
	openFile := s.OpenFile
	if openFile == nil {
		openFile = store.OpenFile
	}
	file, err := openFile(storePath(s.Config))
	if err != nil {
		return nil, withAdvice(s.Config, err)
	}
	db, err := Migrate(file, s.Config, s.Log)
	if err != nil {
		return nil, err
	}
	p, err := s.newPager(ctx, db, NewTransport())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.setHandler(p.Handler())
	return p, nil
}

// reopen closes the old pager's store, and builds every part anew. The commit whose sync
// failed may be on the disk after all, while the old parts have undone it in memory.
func (s *Server) reopen(ctx context.Context, old *Pager) (*Pager, error) {
	s.setHandler(unavailable("the store is being reopened after a failed sync"))
	if err := old.DB.Close(); err != nil {
		return nil, err
	}
	return s.openPager(ctx)
}

// runUntilBroken runs p until ctx ends, or until its store must be reopened.
func (s *Server) runUntilBroken(ctx context.Context, p *Pager) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-p.DB.Broken():
			stop(p.DB.WriteError())
		case <-ctx.Done():
		}
	}()
	err := s.runPager(ctx, p)
	if cause := context.Cause(ctx); errors.Is(cause, store.ErrMustReopen) {
		return cause
	}
	return err
}
