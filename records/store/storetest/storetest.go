// Package storetest holds the tests that every store.Backend must pass.
package storetest

import (
	"errors"
	"io"
	"testing"

	"github.com/pager/pager/records/store"
)

// A Place is where one database is kept: a file, or a database on a server.
type Place struct {
	// Open opens the database for writing, and creates it if need be.
	Open func() (store.Backend, error)
	// Restore replaces the database, which is not open, with a backup.
	Restore func(backup io.Reader) error
}

// Run runs the tests, each in a new and empty place.
func Run(t *testing.T, newPlace func(*testing.T) Place) {
	for name, test := range map[string]func(suite){
		"ReadsMatchAMap":                        readsMatchAMap,
		"LongScansMissNothing":                  longScansMissNothing,
		"SnapshotIgnoresLaterCommits":           snapshotIgnoresLaterCommits,
		"LargestKeysAndALargeValueFit":          largestKeysAndALargeValueFit,
		"OneWriterAtATimeAndCommitsLast":        oneWriterAtATimeAndCommitsLast,
		"BackupUnderLoadRestoresWhole":          backupUnderLoadRestoresWhole,
		"RestoreReplacesEverythingOrNothing":    restoreReplacesEverythingOrNothing,
		"MigrationChangesDataAndFormatTogether": migrationChangesDataAndFormatTogether,
		"RestoreKeepsTheFormatOfItsBackup":      restoreKeepsTheFormatOfItsBackup,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(suite{t, newPlace(t)})
		})
	}
}

type suite struct {
	*testing.T
	Place
}

func (s suite) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) is(what string, err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Errorf("%s = %v, want %v", what, err, want)
	}
}

func (s suite) backend() store.Backend {
	s.Helper()
	backend, err := s.Open()
	s.check(err)
	s.Cleanup(func() { s.check(backend.Close()) })
	return backend
}

func (s suite) db() *store.DB {
	s.Helper()
	backend, err := s.Open()
	s.check(err)
	db := store.New(backend)
	s.Cleanup(func() { s.check(db.Close()) })
	return db
}

func (s suite) commit(backend store.Backend, writes ...store.Write) {
	s.Helper()
	tx, err := backend.Write()
	s.check(err)
	defer tx.Release()
	s.check(tx.Commit(writes))
}

// drain returns what is left of a cursor, each pair as key=value.
func drain(next store.Cursor) (pairs []string, err error) {
	for {
		key, value, err := next()
		if errors.Is(err, store.ErrNotFound) {
			return pairs, nil
		} else if err != nil {
			return nil, err
		}
		pairs = append(pairs, key+"="+string(value))
	}
}
