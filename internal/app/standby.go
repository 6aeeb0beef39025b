package app

import (
	"context"
	"errors"
	"net/http"

	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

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
	return s.listenDuring(ctx, func(ctx context.Context) error {
		s.Log.Info("Standing by until this pager is the leader")
		return postgres.Lead(ctx, s.Config.Database.Reveal(), s.Log, s.lead)
	})
}

// lead runs a new pager for one term. The last term's pager is of no use, since another
// leader may have outdated all that it had in memory.
func (s *Server) lead(ctx context.Context, backend *postgres.Backend) error {
	db, err := Migrate(backend, s.Config, s.Log)
	if err != nil {
		return err
	}
	defer db.Close()
	p, err := s.newPager(ctx, db, leaderOnly{backend: backend, next: NewTransport()})
	if err != nil {
		return err
	}
	s.setHandler(whileLeading(backend, p.Handler()))
	defer s.setHandler(unavailable(standbyReason))
	s.Log.Info("This pager is now the leader")
	return s.runPager(ctx, p)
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
