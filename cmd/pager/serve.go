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
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pager/pager/internal/config"
)

type serveCmd struct{}

func (serveCmd) Help() string {
	return "Settings come from the file and from PAGER_ variables. SIGHUP reloads the rules and the people.\n\n" +
		example("pager serve --config pager.toml")
}

// drainTime is how long requests under way get once pager is told to stop.
const drainTime = 5 * time.Second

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
	db, err := openStore(cfg)
	if err != nil {
		return err
	}
	defer db.Close()
	log := slog.New(slog.NewTextHandler(in.stderr, nil))
	p, err := newPager(in.ctx, cfg, db, outbound(), log)
	if err != nil {
		return err
	}

	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return fmt.Errorf("%w; set listen to a free address", err)
	}
	if err := os.WriteFile(addressFile(cfg), []byte(dialable(listener.Addr())), 0o600); err != nil {
		return errors.Join(err, listener.Close())
	}
	defer os.Remove(addressFile(cfg))
	log.Info("pager is running", "version", version(), "listen", listener.Addr().String(), "data", cfg.Data)

	group, ctx := errgroup.WithContext(in.ctx)
	group.Go(func() error { return serveHTTP(ctx, listener, p.handler(), log) })
	group.Go(func() error { return p.run(ctx) })
	for ctx.Err() == nil {
		select {
		case <-hangups:
			p.reload(config.Load(in.config, in.environ))
		case <-ctx.Done():
		}
	}
	return group.Wait()
}

func outbound() http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16
	return transport
}

// dialable turns "all addresses" into one that this machine can reach.
func dialable(listening net.Addr) string {
	address := *listening.(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return address.String()
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		return server.Close() // what was not acknowledged will be redelivered
	}
	return nil
}
