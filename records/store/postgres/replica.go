package postgres

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/records/store"
)

// reconnectPause is the wait before connecting again after losing the database.
const reconnectPause = 500 * time.Millisecond

// Lead calls work each time that this process becomes the leader, with a backend for that
// term and a context that is done when the term ends. It closes the backend afterwards.
//
// Lead outlasts any trouble with the database, and logs an error once while it repeats. If
// work fails, it gives up the lock and tries again. It returns when ctx is done, with the
// error of work if that was running, or when work returns nil without being asked to.
func Lead(ctx context.Context, url string, log *slog.Logger, work func(context.Context, *Backend) error) error {
	var lastLogged string
	for {
		backend, err := Await(ctx, url)
		if err == nil {
			err = leadOneTerm(ctx, backend, work)
		} else if ctx.Err() != nil {
			return nil
		}
		switch {
		case errors.Is(err, ErrDeposed):
			lastLogged = ""
			log.Error("This process is no longer the leader, and stands by", "error", err)
		case err == nil || ctx.Err() != nil:
			return err
		case err.Error() != lastLogged:
			lastLogged = err.Error()
			log.Error("The database cannot be used; this process keeps trying", "error", err)
		}
		if backoff.Sleep(ctx, reconnectPause) != nil {
			return nil
		}
	}
}

func leadOneTerm(ctx context.Context, backend *Backend, work func(context.Context, *Backend) error) error {
	defer backend.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(backend.Term(), cancel)
	defer stopWatching()

	err := work(ctx, backend)
	if lost := context.Cause(backend.Term()); errors.Is(lost, ErrDeposed) {
		return lost // any other error follows from it
	}
	return err
}

// Connect opens a database that several processes share, and creates its tables if need be.
// The result can always be read. It can be written while this process leads, which it tries
// to during [store.DB.Lead], and so during flow's Engine.Run. ctx applies only to connecting.
//
// Trouble with the database, and the loss of the lead, are logged to slog.Default().
func Connect(ctx context.Context, url string) (*store.DB, error) {
	standby, conn, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	if err := prepareTables(ctx, conn); err != nil {
		return nil, errors.Join(err, standby.Close())
	}
	return store.New(&replica{url: url, standby: standby}), nil
}

// A replica is a store.Replica. It has a new Backend for each of its terms as the leader.
type replica struct {
	url     string
	standby *Backend                // reads and asks; it lasts until Close
	leader  atomic.Pointer[Backend] // nil between terms
}

func (r *replica) Lead(ctx context.Context, work func(context.Context) error) error {
	return Lead(ctx, r.url, slog.Default(), func(ctx context.Context, backend *Backend) error {
		r.leader.Store(backend)
		defer r.leader.Store(nil)
		return work(ctx)
	})
}

// leading returns the backend of the present term, or nil if this process does not lead.
func (r *replica) leading() *Backend {
	if b := r.leader.Load(); b != nil && b.term.Err() == nil {
		return b
	}
	return nil
}

func (r *replica) Term() context.Context {
	if b := r.leading(); b != nil {
		return b.term
	}
	return nil
}

func (r *replica) Read() (store.Snapshot, error) {
	if b := r.leading(); b != nil {
		if snapshot, err := b.Read(); err == nil { // it fails only if the term has just ended
			return snapshot, nil
		}
	}
	return r.standby.Read()
}

func (r *replica) Write() (store.Transaction, error) {
	if b := r.leading(); b != nil {
		if tx, err := b.Write(); err == nil { // as in Read
			return tx, nil
		}
	}
	return nil, store.ErrNotLeader
}

func (r *replica) Ask(ctx context.Context, request []byte) ([]byte, error) {
	return r.standby.ask(ctx, request)
}

func (r *replica) Requests(ctx context.Context) ([]store.Request, error) {
	b := r.leading()
	if b == nil {
		return nil, store.ErrNotLeader
	}
	return b.Requests(ctx)
}

func (r *replica) Close() error { return r.standby.Close() }
