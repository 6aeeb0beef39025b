// Package migrate brings a store that an earlier pager wrote to the present format.
//
// To change what is stored, raise store.Format and add a function to migrations.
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

// migrations holds the migration to each format.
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
		backup, err := keepBackup(db, dir, format)
		if err != nil {
			return fmt.Errorf("back up the store before migrating it from format %d: %w", format, err)
		}
		log.Info("Migrating the store; a backup of the old one is kept for a week", "from", format, "to", store.Format, "backup", backup)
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
