package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"syscall"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/migrate"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

func storePath(cfg *config.Config) string { return filepath.Join(cfg.Data, "pager.db") }

// StoreName says where the records are, without the URL and its password.
func StoreName(cfg *config.Config) string {
	if cfg.Database != "" {
		return "the PostgreSQL database"
	}
	return storePath(cfg)
}

// openStore opens the store for this process alone, and migrates an old one.
func openStore(ctx context.Context, cfg *config.Config) (*store.DB, error) {
	backend, err := openBackend(ctx, cfg, postgres.Open)
	if err != nil {
		return nil, err
	}
	return Migrate(backend, cfg, slog.Default())
}

// readStore opens the store for reading, which PostgreSQL allows beside a leader. A store
// in an old format has to be migrated first, and for that no other pager may lead.
func readStore(ctx context.Context, cfg *config.Config) (*store.DB, error) {
	db, err := openUnmigrated(ctx, cfg, postgres.OpenReader)
	if err != nil {
		return nil, err
	}
	format, err := db.Format()
	if err == nil && format == store.Format {
		return db, nil
	}
	closeErr := db.Close()
	if err != nil || closeErr != nil {
		return nil, errors.Join(err, closeErr)
	}
	db, err = openStore(ctx, cfg)
	if errors.Is(err, errOtherLeader) {
		return nil, fmt.Errorf("the database has format %d, which this pager must migrate before it can read it, "+
			"and another pager leads it; use the leader's version, or upgrade the leader", format)
	}
	return db, err
}

// changeStore opens the store for stopping or retrying runs. Beside a leader on
// PostgreSQL, those changes reach that leader through the database.
func changeStore(ctx context.Context, cfg *config.Config) (*store.DB, error) {
	db, err := openStore(ctx, cfg)
	if !errors.Is(err, errOtherLeader) {
		return db, err
	}
	db, err = readStore(ctx, cfg) // only to check the format
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	db, err = postgres.Connect(ctx, cfg.Database.Reveal())
	return db, withAdvice(cfg, err)
}

// openUnmigrated is for callers that do not look inside the records.
func openUnmigrated(ctx context.Context, cfg *config.Config, open postgresOpener) (*store.DB, error) {
	backend, err := openBackend(ctx, cfg, open)
	if err != nil {
		return nil, err
	}
	return store.New(backend), nil
}

// A postgresOpener is postgres.Open or postgres.OpenReader.
type postgresOpener func(ctx context.Context, url string) (*postgres.Backend, error)

// OpenBackend opens pager.db or the PostgreSQL database, for this process alone.
func OpenBackend(ctx context.Context, cfg *config.Config) (store.Backend, error) {
	return openBackend(ctx, cfg, postgres.Open)
}

func openBackend(ctx context.Context, cfg *config.Config, open postgresOpener) (store.Backend, error) {
	if cfg.Database == "" {
		file, err := store.OpenFile(storePath(cfg))
		return file, withAdvice(cfg, err)
	}
	backend, err := open(ctx, cfg.Database.Reveal())
	if err != nil {
		return nil, withAdvice(cfg, err)
	}
	return backend, nil
}

// Migrate returns the store on a backend, after bringing it to the present format. If
// that fails, it closes the backend.
func Migrate(backend store.Backend, cfg *config.Config, log *slog.Logger) (*store.DB, error) {
	db := store.New(backend)
	err := migrate.Run(db, cfg.Data, log)
	if errors.Is(err, syscall.ENOSPC) {
		err = fmt.Errorf("%w\nNothing is lost. Make room in %s, about twice the size of the store, and try again", err, cfg.Data)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

var errOtherLeader = errors.New("another pager leads this database; stop it and its standbys first")

// withAdvice adds what the user can do to an error from opening the store.
func withAdvice(cfg *config.Config, err error) error {
	locked := errors.Is(err, store.ErrLocked)
	switch {
	case locked && cfg.Database != "":
		return errOtherLeader
	case locked:
		return fmt.Errorf("another pager is already using %s; stop it first, or to run two, give each its own data folder", cfg.Data)
	case errors.Is(err, store.ErrUnreadable):
		return fmt.Errorf("%w\nIt has been left as it is. "+
			"Replace it by \"pager restore --force\", or move it away to start afresh", err)
	case errors.Is(err, postgres.ErrNoTables):
		return errors.New("there is no data in the database: pager has not run yet, or keeps it elsewhere (see PAGER_DATABASE)")
	case err != nil && cfg.Database != "":
		return fmt.Errorf("%w\nCheck the database setting (PAGER_DATABASE), and that the server is up", err)
	default:
		return err
	}
}
