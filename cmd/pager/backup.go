package main

import (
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

type backupCmd struct {
	File string `arg:"" help:"The file to write. An older backup of that name is replaced."`
}

func (backupCmd) Help() string {
	return "The copy is of one moment. It holds the records, and not the settings or the tokens.\n\n" +
		example("pager backup pager.backup")
}

func (c backupCmd) Run(in invocation) error {
	if c.File == "" || c.File == "-" {
		return usageError{errors.New("give the name of a file: a backup is read back to check it, so it cannot go to a pipe")}
	}
	cfg, err := loadForCommand(in)
	if err != nil {
		return err
	}
	if err := store.SaveBackup(c.File, func(w io.Writer) error { return fetchBackup(in, cfg, w) }); err != nil {
		return fmt.Errorf("back up to %s: %w", c.File, err)
	}
	fmt.Fprintf(in.stdout, "Backed up %s to %s.\n", storeName(cfg), c.File)
	return nil
}

func fetchBackup(in invocation, cfg *config.Config, w io.Writer) error {
	err := askServer(in, cfg, http.MethodGet, backupPath, func(body io.Reader) error {
		_, err := io.Copy(w, body)
		return err
	})
	if !errors.Is(err, errNoServer) {
		return err
	}
	db, err := openUnmigrated(in.ctx, cfg, postgres.OpenReader)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Backup(w)
}

// sendBackup writes the copy to disk first, so that a slow client holds open a
// file and not a snapshot, for which writers may have to wait.
func (p *pager) sendBackup(w http.ResponseWriter, r *http.Request) {
	spool, err := os.CreateTemp(p.cfg.Data, "backup-*")
	if err == nil {
		if os.Remove(spool.Name()) != nil { // at once, so that a crash leaves nothing; Windows refuses
			defer os.Remove(spool.Name())
		}
		defer spool.Close()
		err = p.db.Backup(spool)
	}
	if err != nil {
		http.Error(w, "the running pager could not make the copy: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Cache-Control", "no-store")
	r.Header.Del("Range") // each request gets another copy, so their parts would not fit together
	http.ServeContent(w, r, "", time.Time{}, spool)
}
