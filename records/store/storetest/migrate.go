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

// holds fails unless the database has the format, and every page has the letter.
func (s suite) holds(db *store.DB, format int, letter string) {
	s.Helper()
	got, err := db.Format()
	s.check(err)
	found := 0
	s.check(db.View(func(tx *store.Tx) error {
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
	db := s.db()
	s.check(db.Update(func(tx *store.Tx) error { return writePages(tx, "a") }))
	s.holds(db, store.FirstFormat, "a")

	refused := errors.New("refused")
	err := db.Migrate(2, func(tx *store.Tx, _ int) error { return errors.Join(writePages(tx, "b"), refused) })
	s.is("a migration that fails", err, refused)
	s.holds(db, store.FirstFormat, "a")

	s.check(db.Migrate(2, func(tx *store.Tx, _ int) error { return writePages(tx, "c") }))
	s.check(db.Migrate(2, func(*store.Tx, int) error { return errors.New("the migration ran twice") }))
	s.check(db.Close())
	s.holds(s.db(), 2, "c")
}

func restoreKeepsTheFormatOfItsBackup(s suite) {
	var before, after bytes.Buffer
	db := s.db()
	s.check(db.Update(func(tx *store.Tx) error { return writePages(tx, "a") }))
	s.check(db.Backup(&before))
	s.check(db.Migrate(2, func(tx *store.Tx, _ int) error { return writePages(tx, "b") }))
	s.check(db.Backup(&after))
	s.check(db.Close())

	s.check(s.Restore(&before))
	db = s.db()
	s.holds(db, store.FirstFormat, "a")
	s.check(db.Close())

	s.check(s.Restore(&after))
	s.holds(s.db(), 2, "b")
}
