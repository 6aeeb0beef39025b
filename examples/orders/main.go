// Command orders is a small order service on package flow. Start any number of copies on
// one PostgreSQL database. Each of them takes requests, and one at a time does the work.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store/postgres"
)

func main() {
	if err := run((*shop).fulfil); err != nil {
		log.Fatal(err)
	}
}

// run serves until it gets a signal. The test passes it an earlier version of fulfil.
func run(fulfil func(*shop, context.Context, Order) (Outcome, error)) error {
	listen := flag.String("listen", "127.0.0.1:8080", "the `address` of the API")
	providerURL := flag.String("provider", "", "the `URL` of the provider; without one, its calls are only logged")
	settleAt := flag.String("settle", "0 2 * * *", "when to settle the payments, as a cron `line` in UTC")
	flag.Parse()
	databaseURL := os.Getenv("DATABASE_URL")
	if databaseURL == "" {
		return errors.New("set DATABASE_URL, as in postgres://user:password@host/database")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	db, err := postgres.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer db.Close()
	s := &shop{db: db, engine: flow.New(db, flow.Config{Drain: 10 * time.Second}), provider: provider{url: *providerURL}}
	if err := s.defineFlows(fulfil, *settleAt); err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.engine.Run(ctx) }) // works whenever this process leads
	group.Go(func() error { return serveHTTP(ctx, *listen, s.routes()) })
	return group.Wait()
}

func serveHTTP(ctx context.Context, address string, handler http.Handler) error {
	server := &http.Server{Addr: address, Handler: handler, ReadTimeout: requestTimeout}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx)) // each request has a timeout
	}
}
