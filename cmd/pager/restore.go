package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

type restoreCmd struct {
	File  string `arg:"" help:"A file that \"pager backup\" wrote."`
	Force bool   `help:"Replace the records that are there."`
}

func (restoreCmd) Help() string {
	return "Stop pager first. The records go where the settings say, whichever kind of store they came from.\n\n" +
		example("pager restore pager.backup")
}

func (c restoreCmd) Run(in invocation) error {
	cfg, err := config.LoadLocal(in.config, in.environ)
	if err != nil {
		return err
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := store.CheckBackup(file); err != nil {
		return fmt.Errorf("%s: %w. Nothing was changed", c.File, err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("%w; a backup is read twice, so give a file and not a pipe", err)
	}
	if err := c.restore(in.ctx, cfg, file); err != nil {
		return err
	}
	fmt.Fprintf(in.stdout, "Restored %s into %s.\n", c.File, storeName(cfg))
	return nil
}

func (c restoreCmd) restore(ctx context.Context, cfg *config.Config, backup io.Reader) error {
	if err := cfg.PrepareData(); err != nil {
		return err
	}
	if !c.Force {
		if err := checkVacant(ctx, cfg); err != nil {
			return err
		}
	}
	if cfg.Database != "" {
		return advise(cfg, postgres.Restore(ctx, cfg.Database.Reveal(), backup))
	}
	return advise(cfg, store.RestoreFile(storePath(cfg), backup))
}

func checkVacant(ctx context.Context, cfg *config.Config) error {
	db, err := openUnmigrated(ctx, cfg, postgres.Open)
	if err != nil {
		return err
	}
	defer db.Close()
	if empty, err := db.Empty(); err != nil || empty {
		return err
	}
	return fmt.Errorf("%s already has records, so nothing was changed; to replace them, back them up and add --force", storeName(cfg))
}
