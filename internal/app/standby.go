package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

// reconnectPause is the wait before asking again after losing the database.
const reconnectPause = 500 * time.Millisecond

// serveShared leads whenever it is this node's turn. What may be a wrong setting
// is an error at the start, so that a standby does not first meet it in a takeover.
func (n *Server) serveShared(ctx context.Context) error {
	if _, err := newSettings(n.Config, NewTransport()); err != nil {
		return err
	}
	backend, err := postgres.Open(ctx, n.Config.Database.Reveal())
	if err == nil {
		err = backend.Close()
	}
	if err != nil && !errors.Is(err, store.ErrLocked) {
		return advise(n.Config, err)
	}
	return n.serve(ctx, n.takeTurns)
}

// takeTurns stands by and leads until ctx ends, and outlasts any trouble with the database.
func (n *Server) takeTurns(ctx context.Context) error {
	n.Log.Info("Standing by until this pager is the leader")
	for told := ""; ctx.Err() == nil; {
		backend, err := n.standBy(ctx)
		if err == nil {
			err = n.lead(ctx, backend)
		} else if ctx.Err() != nil {
			break
		}
		switch {
		case errors.Is(err, postgres.ErrDeposed):
			told = ""
			n.Log.Error("This pager is no longer the leader, and stands by", "error", err)
		case err == nil || ctx.Err() != nil:
			return err
		case err.Error() != told:
			told = err.Error()
			n.Log.Error("The database cannot be used; pager keeps trying", "error", err)
		}
		select {
		case <-time.After(reconnectPause):
		case <-ctx.Done():
		}
	}
	return nil
}

// standBy waits until this node leads. It reads the settings at each SIGHUP, so
// that a term begins with them.
func (n *Server) standBy(ctx context.Context) (backend *postgres.Backend, err error) {
	over := make(chan struct{})
	go func() {
		defer close(over)
		backend, err = postgres.Await(ctx, n.Config.Database.Reveal())
	}()
	for {
		select {
		case <-over:
			return backend, err
		case <-n.Reloads:
			cfg, err := n.reread()
			logReload(n.Log, cfg, err)
		}
	}
}

// lead runs a pager for one term. It is a new one, since another leader may have
// outdated all that the last one had in memory.
func (n *Server) lead(ctx context.Context, backend *postgres.Backend) error {
	db, err := Migrate(backend, n.Config, n.Log)
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(backend.Term(), cancel)()
	defer n.handler.Store(nil)

	p, err := n.newPager(ctx, db, leaderOnly{backend, NewTransport()})
	if err == nil {
		n.handler.Store(new(whileLeading(backend, p.Handler())))
		n.Log.Info("This pager is now the leader")
		err = n.run(ctx, p)
	}
	return cmp.Or(context.Cause(backend.Term()), err)
}

// leaderOnly lets a call go out only once the database has confirmed the lead.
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

// whileLeading answers as a standby from the moment that the term ends. A load
// balancer's question is worth a fresh proof.
func whileLeading(backend *postgres.Backend, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if backend.Term().Err() != nil || r.URL.Path == "/readyz" && backend.Confirm() != nil {
			answerAsStandby(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func answerAsStandby(w http.ResponseWriter, r *http.Request) {
	answerUnavailable(w, r, "this pager is a standby: another one leads, or the database is away")
}

// answerUnavailable answers for a node that is alive and has no pager.
func answerUnavailable(w http.ResponseWriter, r *http.Request, why string) {
	switch r.URL.Path {
	case "/healthz":
		alive(w, r)
	case "/health":
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusServiceUnavailable)
		fmt.Fprintln(w, `{"ok":false}`)
	default:
		http.Error(w, why, http.StatusServiceUnavailable)
	}
}
