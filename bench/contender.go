package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"
)

// The systems.
const (
	systemFlow  = "flow"
	systemDBOS  = "dbos"
	systemRiver = "river"
	systemFloor = "floor"
)

func systemNames() []string { return []string{systemFlow, systemDBOS, systemRiver, systemFloor} }

// A contender is a system on a store.
type contender struct {
	system, store string
	open          func(context.Context, place) (engine, error)
}

func (c contender) String() string { return c.system + ", " + c.store }

func (c contender) isPeer() bool { return c.system == systemDBOS || c.system == systemRiver }

// contenders returns the chosen systems that can express a shape, on each chosen store.
func (o options) contenders(shape string) (all []contender) {
	for _, store := range o.stores {
		add := func(system string, possible bool, open func(context.Context, place) (engine, error)) {
			if possible && slices.Contains(o.systems, system) {
				all = append(all, contender{system: system, store: store, open: open})
			}
		}
		add(systemFlow, true, func(ctx context.Context, p place) (engine, error) { return openFlow(ctx, p) })
		add(systemDBOS, true, openDBOS)
		add(systemRiver, store != onFile && riverCanExpress(shape), openRiver)
		add(systemFloor, store == onFile && shape == shapeSteps, func(_ context.Context, p place) (engine, error) {
			return openFloor(p.path)
		})
	}
	return all
}

// withEngine calls use with a contender's engine on a new store. No other engine is
// then open, so none that polls takes time from it.
func (o options) withEngine(ctx context.Context, c contender, use func(engine) error) error {
	return o.withPlace(ctx, c.store, func(p place) error {
		e, err := c.open(ctx, p)
		if err == nil {
			err = use(e)
			err = errors.Join(err, e.close())
		}
		if err != nil {
			return fmt.Errorf("%v: %w", c, err)
		}
		return nil
	})
}

func (o options) withPlace(ctx context.Context, store string, use func(place) error) error {
	p, err := o.places.new(ctx, store)
	if err != nil {
		return err
	}
	err = use(p)
	return errors.Join(err, p.remove())
}

// isRival reports whether flow on a store is measured against a peer. The file is measured
// against peers on loopback too, since they may be faster there than on a file.
func isRival(peer contender, store string) bool {
	return peer.isPeer() && (peer.store == store || (store == onFile && peer.store == onLoopback))
}

// newPeerPool returns a pool with a connection for each goroutine that starts runs.
func newPeerPool(ctx context.Context, p place) (*pgxpool.Pool, error) {
	return pgxpool.New(ctx, fmt.Sprint(p.url, "&pool_max_conns=", concurrency))
}

func errorLogger() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
}

// withFlow is withEngine for flow.
func (o options) withFlow(ctx context.Context, store string, use func(*flowEngine) error) error {
	return o.withPlace(ctx, store, func(p place) error { return withFlowAt(ctx, p, use) })
}

func withFlowAt(ctx context.Context, p place, use func(*flowEngine) error) error {
	e, err := openFlow(ctx, p)
	if err != nil {
		return err
	}
	err = use(e)
	return errors.Join(err, e.close())
}
