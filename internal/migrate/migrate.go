// Package migrate brings a store that an earlier pager wrote to the present format.
// Start at [Run], which pager calls before it reads anything else.
//
// To change what is stored, raise store.Format and add a function to migrations.
// format2.go is the example to follow. It edits the old rows as plain JSON (see object.go),
// so that the rest of pager knows only the present format.
//
// This package promises no stable API.
package migrate

import (
	"fmt"
	"log/slog"

	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A migration changes the data of one format into that of the next. It runs inside
// a write, before any other part of pager, and also on an empty store.
type migration func(tx *store.Tx, r *records.Records) error

// migrations holds each migration under the format that it leads to.
var migrations = map[int]migration{
	2: toFormat2,
}

// Run brings the store to the present format in one commit, so a failure or a crash
// leaves it as it was. It first keeps a backup of an old store in dir, and deletes
// those that have been kept for a week.
func Run(db *store.DB, dir string, log *slog.Logger) error {
	DeleteOldBackups(dir, log)
	format, err := db.Format()
	if err != nil || format == store.Format {
		return err
	}
	empty, err := db.Empty()
	if err != nil {
		return err
	}
	if !empty {
		backup, err := writeBackup(db, dir, format)
		if err != nil {
			return fmt.Errorf("back up the store before migrating it from format %d: %w", format, err)
		}
		log.Info("Migrating the store; a backup of the old one is kept for a week",
			"from", format, "to", store.Format, "backup", backup)
	}
	err = db.Migrate(store.Format, func(tx *store.Tx, from int) error {
		for to := from + 1; to <= store.Format; to++ {
			if err := migrations[to](tx, records.New(db, log)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("migrate the store from format %d to %d: %w", format, store.Format, err)
	}
	return nil
}
