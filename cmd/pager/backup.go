package main

import (
	"errors"
	"fmt"

	"github.com/pager/pager/internal/app"
)

type backupCmd struct {
	File string `arg:"" help:"The file to write. An older backup of that name is replaced."`
}

func (backupCmd) Help() string {
	return "The backup is a consistent snapshot of pager's data. It holds no settings or tokens.\n\n" +
		example("pager backup pager.backup")
}

func (c backupCmd) Run(in invocation) error {
	if c.File == "" || c.File == "-" {
		return usageError{errors.New("give the name of a file: a backup is read back to check it, so it cannot go to a pipe")}
	}
	client, err := in.localClient()
	if err != nil {
		return err
	}
	if err := client.Backup(in.ctx, c.File); err != nil {
		return err
	}
	fmt.Fprintf(in.stdout, "Backed up %s to %s.\n", app.StoreName(client.Config), c.File)
	return nil
}
