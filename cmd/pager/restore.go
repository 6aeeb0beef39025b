package main

import (
	"fmt"
	"io"
	"os"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/records/store"
)

type restoreCmd struct {
	File  string `arg:"" help:"A file that \"pager backup\" wrote."`
	Force bool   `help:"Replace the data that is already there."`
}

func (restoreCmd) Help() string {
	return "Stop pager first. The data goes to the store that the settings name, whichever kind it came from.\n\n" +
		example("pager restore pager.backup")
}

func (c restoreCmd) Run(in invocation) error {
	cfg, err := in.loadLocalConfig()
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
	if err := app.Restore(in.ctx, cfg, file, c.Force); err != nil {
		return err
	}
	fmt.Fprintf(in.stdout, "Restored %s into %s.\n", c.File, app.StoreName(cfg))
	return nil
}
