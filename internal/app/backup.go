package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

const backupPath = "/api/backup"

// Backup copies the records to a file.
func (c Client) Backup(ctx context.Context, path string) error {
	if err := c.prepare(); err != nil {
		return err
	}
	if err := store.SaveBackup(path, func(w io.Writer) error { return c.writeBackup(ctx, w) }); err != nil {
		return fmt.Errorf("back up to %s: %w", path, err)
	}
	return nil
}

func (c Client) writeBackup(ctx context.Context, w io.Writer) error {
	err := c.callServer(ctx, http.MethodGet, backupPath, func(body io.Reader) error {
		_, err := io.Copy(w, body)
		return err
	})
	if !errors.Is(err, ErrNoServer) {
		return err
	}
	db, err := openUnmigrated(ctx, c.Config, postgres.OpenReader)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Backup(w)
}

// serveBackup writes the copy to a temporary file first. Writers may have to wait for an
// open snapshot, so a slow client must not be the one who holds it open.
func (p *Pager) serveBackup(w http.ResponseWriter, r *http.Request) {
	fail := func(err error) {
		http.Error(w, "the running pager could not make the copy: "+err.Error(), http.StatusInternalServerError)
	}
	file, err := os.CreateTemp(p.Config.Data, "backup-*")
	if err != nil {
		fail(err)
		return
	}
	// Remove it at once, so that a crash leaves nothing. Windows refuses that while it is open.
	if err := os.Remove(file.Name()); err != nil {
		defer os.Remove(file.Name())
	}
	defer file.Close()
	if err := p.DB.Backup(file); err != nil {
		fail(err)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Cache-Control", "no-store")
	r.Header.Del("Range") // each request gets another copy, so their parts would not fit together
	http.ServeContent(w, r, "", time.Time{}, file)
}

// Restore puts a backup into the store that the settings name. It replaces records only if force is set.
func Restore(ctx context.Context, cfg *config.Config, backup io.Reader, force bool) error {
	if err := cfg.PrepareData(); err != nil {
		return err
	}
	if !force {
		if err := requireEmptyStore(ctx, cfg); err != nil {
			return err
		}
	}
	if cfg.Database != "" {
		return withAdvice(cfg, postgres.Restore(ctx, cfg.Database.Reveal(), backup))
	}
	return withAdvice(cfg, store.RestoreFile(storePath(cfg), backup))
}

func requireEmptyStore(ctx context.Context, cfg *config.Config) error {
	db, err := openUnmigrated(ctx, cfg, postgres.Open)
	if err != nil {
		return err
	}
	defer db.Close()
	empty, err := db.Empty()
	if err != nil || empty {
		return err
	}
	return fmt.Errorf("%s already has records, so nothing was changed; "+
		"to replace them, back them up and add --force", StoreName(cfg))
}
