package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pager/pager/records/store"
)

var pages = store.NewTable[string]("pages")

// writePages writes 6 MB, which a backend may have to send in parts.
func writePages(tx *store.Tx, letter string) error {
	for i := range 60 {
		if err := pages.Put(tx, fmt.Sprint(i), strings.Repeat(letter, 100_000)); err != nil {
			return err
		}
	}
	return nil
}

// wantPages fails the test unless the database has the format, and all pages have the letter.
func (s suite) wantPages(db *store.DB, format int, letter string) {
	s.Helper()
	got, err := db.Format()
	s.noError(err)
	found := 0
	s.noError(db.View(func(tx *store.Tx) error {
		for row, err := range pages.Range(tx, store.Span{}) {
			if err != nil {
				return err
			}
			if strings.HasPrefix(row.Value, letter) {
				found++
			}
		}
		return nil
	}))
	if got != format || found != 60 {
		s.Errorf("format %d with %d pages of %q, want format %d with 60", got, found, letter, format)
	}
}

func migrationChangesDataAndFormatTogether(s suite) {
	db := s.openDB()
	s.noError(db.Update(func(tx *store.Tx) error { return writePages(tx, "a") }))
	s.wantPages(db, store.FirstFormat, "a")

	refused := errors.New("refused")
	err := db.Migrate(2, func(tx *store.Tx, _ int) error { return errors.Join(writePages(tx, "b"), refused) })
	s.wantErrorIs("a migration that fails", err, refused)
	s.wantPages(db, store.FirstFormat, "a")

	s.noError(db.Migrate(2, func(tx *store.Tx, _ int) error { return writePages(tx, "c") }))
	s.noError(db.Migrate(2, func(*store.Tx, int) error { return errors.New("the migration ran twice") }))
	s.noError(db.Close())
	s.wantPages(s.openDB(), 2, "c")
}

func restoreKeepsTheFormatOfItsBackup(s suite) {
	var before, after bytes.Buffer
	db := s.openDB()
	s.noError(db.Update(func(tx *store.Tx) error { return writePages(tx, "a") }))
	s.noError(db.Backup(&before))
	s.noError(db.Migrate(2, func(tx *store.Tx, _ int) error { return writePages(tx, "b") }))
	s.noError(db.Backup(&after))
	s.noError(db.Close())

	s.noError(s.place.Restore(&before))
	db = s.openDB()
	s.wantPages(db, store.FirstFormat, "a")
	s.noError(db.Close())

	s.noError(s.place.Restore(&after))
	s.wantPages(s.openDB(), 2, "b")
}
