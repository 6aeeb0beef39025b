package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/migrate"
	"github.com/pager/pager/records/store"
)

// A Server is one "pager serve". It listens for as long as it runs, but may replace its
// [Pager]. With pager.db, it does so after a failed fsync (reopen.go). With PostgreSQL, it
// builds a new one each time that it becomes the leader (standby.go).
type Server struct {
	Config *config.Config
	Log    *slog.Logger
	// At each signal on Reloads, the rules and the people are taken anew from LoadConfig.
	Reloads    <-chan os.Signal
	LoadConfig func() (*config.Config, error)
	// OpenFile opens pager.db. If it is nil, [store.OpenFile] does.
	OpenFile func(path string) (store.Backend, error)

	handler atomic.Pointer[http.Handler] // the pager's, or one that says why there is none

	reloadMu sync.Mutex     // held during a reload, and guards the fields below
	reloaded *config.Config // the last good reload, or nil
	pager    *Pager         // the one that gets reloads, or nil
}

// Run serves until ctx ends, or until something fails that the server cannot outlast.
func (s *Server) Run(ctx context.Context) error {
	if err := s.Config.PrepareData(); err != nil {
		return err
	}
	if s.Config.Database != "" {
		return s.runOnPostgres(ctx)
	}
	return s.runOnFile(ctx)
}

// listenDuring answers HTTP while work runs. It returns when ctx ends or either fails.
func (s *Server) listenDuring(ctx context.Context, work func(context.Context) error) error {
	listener, err := net.Listen("tcp", s.Config.Listen)
	if err != nil {
		return fmt.Errorf("%w; set listen to a free address", err)
	}
	instance, err := writeAddressFile(s.Config, listener.Addr())
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer os.Remove(addressFile(s.Config))
	s.Log.Info("pager is running", "version", Version(), "listen", listener.Addr().String(), "data", s.Config.Data)

	handler := withInstanceHeader(instance, http.HandlerFunc(s.serveHTTP))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return ServeListener(ctx, listener, handler, s.Log) })
	group.Go(func() error { return work(ctx) })
	group.Go(func() error {
		s.deleteOldBackups(ctx)
		return nil
	})
	group.Go(func() error {
		s.reloadAtSignals(ctx)
		return nil
	})
	return group.Wait()
}

// deleteOldBackups checks every hour for backups that a migration left. A standby does
// so too, since it may have been the leader during the migration.
func (s *Server) deleteOldBackups(ctx context.Context) {
	for {
		migrate.DeleteOldBackups(s.Config.Data, s.Log)
		if backoff.Sleep(ctx, time.Hour) != nil {
			return
		}
	}
}

func (s *Server) setHandler(handler http.Handler) { s.handler.Store(&handler) }

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	handler := *s.handler.Load()
	handler.ServeHTTP(w, r)
}

// newPager builds a pager on db, with the rules and the people of the last good reload.
// It gets later reloads until runPager returns.
func (s *Server) newPager(ctx context.Context, db *store.DB, transport http.RoundTripper) (*Pager, error) {
	p, err := New(ctx, s.Config, db, transport, s.Log)
	if err != nil {
		return nil, err
	}
	p.reloadServer = s.reload
	s.reloadMu.Lock()
	defer s.reloadMu.Unlock()
	if s.reloaded != nil {
		p.Reload(s.reloaded, nil)
	}
	s.pager = p
	return p, nil
}

// runPager runs a pager until ctx ends.
func (s *Server) runPager(ctx context.Context, p *Pager) error {
	err := p.Run(ctx)
	s.reloadMu.Lock()
	defer s.reloadMu.Unlock()
	s.pager = nil
	return err
}

func (s *Server) reloadAtSignals(ctx context.Context) {
	for {
		select {
		case <-s.Reloads:
			_ = s.reload() // it logs its error
		case <-ctx.Done():
			return
		}
	}
}

// reload loads the settings and gives them to the pager, if there is one. It keeps good
// settings for the pagers that the server builds later.
func (s *Server) reload() error {
	cfg, err := s.LoadConfig()
	s.reloadMu.Lock()
	defer s.reloadMu.Unlock()
	if err == nil {
		s.reloaded = cfg
	}
	if s.pager == nil {
		logReload(s.Log, cfg, err)
	} else {
		s.pager.Reload(cfg, err)
	}
	return err
}
