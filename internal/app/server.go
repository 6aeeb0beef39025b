package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/migrate"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

type serveCmd struct{}

func (serveCmd) Help() string {
	return "Settings come from the file and from PAGER_ variables. SIGHUP reloads the rules and the people.\n\n" +
		example("pager serve --config pager.toml")
}

func (serveCmd) Run(in invocation) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	cfg, err := loadOrSetUp(in)
	if err != nil {
		return err
	}
	if err := cfg.PrepareData(); err != nil {
		return err
	}
	n := &node{in: in, cfg: cfg, log: slog.New(slog.NewTextHandler(in.stderr, nil)), hangups: hangups}
	if cfg.Database != "" {
		return n.serveShared()
	}
	return n.serveAlone(func() (store.Backend, error) { return openBackend(in.ctx, cfg, postgres.Open) })
}

// A node is one "pager serve". On a file it has a new pager each time that it opens
// the file. On PostgreSQL it has a new one for each term as the leader, and between
// them is a standby.
type node struct {
	in      invocation
	cfg     *config.Config
	log     *slog.Logger
	hangups <-chan os.Signal

	reloaded *config.Config               // the last good settings since the start, if any
	handler  atomic.Pointer[http.Handler] // nil while it has no pager
}

// serve answers HTTP beside work, until the process is told to stop or either fails.
func (n *node) serve(work func(context.Context) error) error {
	listener, err := net.Listen("tcp", n.cfg.Listen)
	if err != nil {
		return fmt.Errorf("%w; set listen to a free address", err)
	}
	handler, err := announce(n.cfg, listener.Addr(), n)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer os.Remove(addressFile(n.cfg))
	n.log.Info("pager is running", "version", version(), "listen", listener.Addr().String(), "data", n.cfg.Data)

	group, ctx := errgroup.WithContext(n.in.ctx)
	group.Go(func() error { return serveHTTP(ctx, listener, handler, n.log) })
	group.Go(func() error { return work(ctx) })
	group.Go(func() error {
		n.deleteOldBackups(ctx)
		return nil
	})
	return group.Wait()
}

// deleteOldBackups looks every hour, also in a standby, which may have led a migration.
func (n *node) deleteOldBackups(ctx context.Context) {
	for {
		migrate.DeleteOldBackups(n.cfg.Data, n.log)
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
			return
		}
	}
}

func (n *node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler := n.handler.Load(); handler != nil {
		(*handler).ServeHTTP(w, r)
	} else {
		answerAsStandby(w, r)
	}
}

// newPager builds a pager on db, with the rules and people that were last reloaded.
func (n *node) newPager(ctx context.Context, db *store.DB, transport http.RoundTripper) (*pager, error) {
	p, err := newPager(ctx, n.cfg, db, transport, n.log)
	if err != nil {
		return nil, err
	}
	if n.reloaded != nil {
		p.reload(n.reloaded, nil)
	}
	return p, nil
}

// run runs a pager until ctx ends, and reloads its settings at each SIGHUP.
func (n *node) run(ctx context.Context, p *pager) error {
	stopped := make(chan error, 1)
	go func() { stopped <- p.run(ctx) }()
	for {
		select {
		case <-n.hangups:
			p.reload(n.reread())
		case err := <-stopped:
			return err
		}
	}
}

// reread loads the settings again, and keeps good ones for any later term.
func (n *node) reread() (*config.Config, error) {
	cfg, err := config.Load(n.in.config, n.in.environ)
	if err == nil {
		n.reloaded = cfg
	}
	return cfg, err
}
