package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/migrate"
	"github.com/pager/pager/records/store"
)

// A Server is one "pager serve". On a file it has a new pager each time that it opens
// the file. On PostgreSQL it has a new one for each term as the leader, and between
// terms it is a standby.
type Server struct {
	Config *config.Config
	Log    *slog.Logger
	// At each signal on Reloads, the rules and the people are taken anew from LoadConfig.
	Reloads    <-chan os.Signal
	LoadConfig func() (*config.Config, error)
	// OpenFile opens pager.db. If it is nil, [store.OpenFile] does.
	OpenFile func(path string) (store.Backend, error)

	reloaded *config.Config               // the last good settings since the start, if any
	handler  atomic.Pointer[http.Handler] // nil while it has no pager
}

// Run serves until ctx ends, or until something fails that a restart must mend.
func (n *Server) Run(ctx context.Context) error {
	if err := n.Config.PrepareData(); err != nil {
		return err
	}
	if n.Config.Database != "" {
		return n.serveShared(ctx)
	}
	return n.serveAlone(ctx)
}

// serve answers HTTP beside work, until the process is told to stop or either fails.
func (n *Server) serve(ctx context.Context, work func(context.Context) error) error {
	listener, err := net.Listen("tcp", n.Config.Listen)
	if err != nil {
		return fmt.Errorf("%w; set listen to a free address", err)
	}
	handler, err := announce(n.Config, listener.Addr(), http.HandlerFunc(n.route))
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer os.Remove(addressFile(n.Config))
	n.Log.Info("pager is running", "version", Version(), "listen", listener.Addr().String(), "data", n.Config.Data)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return ServeListener(ctx, listener, handler, n.Log) })
	group.Go(func() error { return work(ctx) })
	group.Go(func() error {
		n.deleteOldBackups(ctx)
		return nil
	})
	return group.Wait()
}

// deleteOldBackups looks every hour, also in a standby, which may have led a migration.
func (n *Server) deleteOldBackups(ctx context.Context) {
	for {
		migrate.DeleteOldBackups(n.Config.Data, n.Log)
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
			return
		}
	}
}

func (n *Server) route(w http.ResponseWriter, r *http.Request) {
	if handler := n.handler.Load(); handler != nil {
		(*handler).ServeHTTP(w, r)
	} else {
		answerAsStandby(w, r)
	}
}

// newPager builds a pager on db, with the rules and people that were last reloaded.
func (n *Server) newPager(ctx context.Context, db *store.DB, transport http.RoundTripper) (*Pager, error) {
	p, err := New(ctx, n.Config, db, transport, n.Log)
	if err != nil {
		return nil, err
	}
	if n.reloaded != nil {
		p.Reload(n.reloaded, nil)
	}
	return p, nil
}

// run runs a pager until ctx ends, and reloads its settings at each SIGHUP.
func (n *Server) run(ctx context.Context, p *Pager) error {
	stopped := make(chan error, 1)
	go func() { stopped <- p.Run(ctx) }()
	for {
		select {
		case <-n.Reloads:
			p.Reload(n.reread())
		case err := <-stopped:
			return err
		}
	}
}

// reread loads the settings again, and keeps good ones for any later term.
func (n *Server) reread() (*config.Config, error) {
	cfg, err := n.LoadConfig()
	if err == nil {
		n.reloaded = cfg
	}
	return cfg, err
}
