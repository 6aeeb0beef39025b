package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

func storePath(cfg *config.Config) string { return filepath.Join(cfg.Data, "pager.db") }

// storeName says where the records are, without the URL and its password.
func storeName(cfg *config.Config) string {
	if cfg.Database != "" {
		return "the PostgreSQL database"
	}
	return storePath(cfg)
}

// openStore opens the store for this process alone.
func openStore(ctx context.Context, cfg *config.Config) (*store.DB, error) {
	return openWith(ctx, cfg, postgres.Open)
}

// readStore opens the store to read it, which PostgreSQL allows beside a leader.
func readStore(ctx context.Context, cfg *config.Config) (*store.DB, error) {
	return openWith(ctx, cfg, postgres.OpenReader)
}

func openWith(ctx context.Context, cfg *config.Config, open func(context.Context, string) (*postgres.Backend, error)) (*store.DB, error) {
	if cfg.Database == "" {
		db, err := store.Open(storePath(cfg))
		return db, advise(cfg, err)
	}
	backend, err := open(ctx, cfg.Database.Reveal())
	if err != nil {
		return nil, advise(cfg, err)
	}
	return store.New(backend), nil
}

// advise adds the way out to an error from opening the store.
func advise(cfg *config.Config, err error) error {
	switch locked := errors.Is(err, store.ErrLocked); {
	case locked && cfg.Database != "":
		return errors.New("another pager leads this database; for a restore, stop it and its standbys, and for anything else use its machine")
	case locked:
		return fmt.Errorf("another pager is already using %s; stop it first, or to run two, give each its own data folder", cfg.Data)
	case errors.Is(err, store.ErrUnreadable):
		return fmt.Errorf("%w\nIt has been left as it is. Replace it by \"pager restore --force\", or move it away to start afresh", err)
	case errors.Is(err, postgres.ErrNoTables):
		return errors.New("there is no data in the database: pager has not run yet, or keeps it elsewhere (see PAGER_DATABASE)")
	case err != nil && cfg.Database != "":
		return fmt.Errorf("%w\nCheck the database setting (PAGER_DATABASE), and that the server is up", err)
	default:
		return err
	}
}
