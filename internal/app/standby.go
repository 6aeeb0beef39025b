package app

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

// reconnectPause is the wait before connecting again after losing the database.
const reconnectPause = 500 * time.Millisecond

const standbyReason = "this pager is a standby: another one leads, or the database is away"

// runOnPostgres leads whenever it is this server's turn. It first tries the credentials
// and the database, so that a wrong setting fails the start and not a later takeover.
func (s *Server) runOnPostgres(ctx context.Context) error {
	if _, err := newSettings(s.Config, NewTransport()); err != nil {
		return err
	}
	backend, err := postgres.Open(ctx, s.Config.Database.Reveal())
	if err == nil {
		err = backend.Close()
	}
	if err != nil && !errors.Is(err, store.ErrLocked) {
		return withAdvice(s.Config, err)
	}
	s.setHandler(unavailable(standbyReason))
	return s.listenDuring(ctx, s.standByAndLead)
}

// standByAndLead alternates between the two until ctx ends. It outlasts any trouble with
// the database, and logs an error only once while it repeats.
func (s *Server) standByAndLead(ctx context.Context) error {
	s.Log.Info("Standing by until this pager is the leader")
	var lastLogged string
	for {
		backend, err := s.standBy(ctx)
		if err == nil {
			err = s.lead(ctx, backend)
		} else if ctx.Err() != nil {
			return nil
		}
		switch {
		case errors.Is(err, postgres.ErrDeposed):
			lastLogged = ""
			s.Log.Error("This pager is no longer the leader, and stands by", "error", err)
		case err == nil || ctx.Err() != nil:
			return err
		case err.Error() != lastLogged:
			lastLogged = err.Error()
			s.Log.Error("The database cannot be used; pager keeps trying", "error", err)
		}
		if backoff.Sleep(ctx, reconnectPause) != nil {
			return nil
		}
	}
}

// standBy waits until this server is the leader. A reload meanwhile counts for its next term.
func (s *Server) standBy(ctx context.Context) (*postgres.Backend, error) {
	var backend *postgres.Backend
	await := func() (err error) {
		backend, err = postgres.Await(ctx, s.Config.Database.Reveal())
		return err
	}
	err := s.reloadDuring(await, func(cfg *config.Config, err error) { logReload(s.Log, cfg, err) })
	return backend, err
}

// lead runs a new pager for one term. The last term's pager is of no use, since another
// leader may have outdated all that it had in memory.
func (s *Server) lead(ctx context.Context, backend *postgres.Backend) error {
	db, err := Migrate(backend, s.Config, s.Log)
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(backend.Term(), cancel)
	defer stopWatching()
	defer s.setHandler(unavailable(standbyReason))

	p, err := s.newPager(ctx, db, leaderOnly{backend: backend, next: NewTransport()})
	if err == nil {
		s.setHandler(whileLeading(backend, p.Handler()))
		s.Log.Info("This pager is now the leader")
		err = s.runPager(ctx, p)
	}
	if lost := context.Cause(backend.Term()); lost != nil {
		return lost // any other error follows from it
	}
	return err
}

// leaderOnly is a transport that sends a request only after the database has confirmed
// that this server still leads.
type leaderOnly struct {
	backend *postgres.Backend
	next    http.RoundTripper
}

func (t leaderOnly) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.backend.Confirm(); err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	return t.next.RoundTrip(req)
}

// whileLeading answers as a standby from the moment that the term ends. For /readyz, by
// which a load balancer picks the leader, it asks the database first.
func whileLeading(backend *postgres.Backend, next http.Handler) http.Handler {
	standby := unavailable(standbyReason)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leads := backend.Term().Err() == nil
		if leads && r.URL.Path == "/readyz" {
			leads = backend.Confirm() == nil
		}
		if !leads {
			standby.ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}
