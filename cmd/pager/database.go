package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/records/store"
)

func storePath(cfg *config.Config) string { return filepath.Join(cfg.Data, "pager.db") }

func openStore(cfg *config.Config) (*store.DB, error) {
	db, err := store.Open(storePath(cfg))
	switch {
	case errors.Is(err, store.ErrLocked):
		return nil, fmt.Errorf("another pager is already using %s; stop it, or give this one its own data folder", cfg.Data)
	case errors.Is(err, store.ErrUnreadable):
		return nil, fmt.Errorf("%w\nIt has been left as it is. Put a copy in its place, or move it away to start afresh", err)
	default:
		return db, err
	}
}
