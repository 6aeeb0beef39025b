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
			test(suite{T: t, place: newPlace(t)})
		})
	}
}

// A suite is one test, with the place of its database.
type suite struct {
	*testing.T
	place Place
}

func (s suite) noError(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) wantErrorIs(what string, err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Errorf("%s = %v, want %v", what, err, want)
	}
}

func (s suite) openBackend() store.Backend {
	s.Helper()
	backend, err := s.place.Open()
	s.noError(err)
	s.Cleanup(func() { s.noError(backend.Close()) })
	return backend
}

func (s suite) openDB() *store.DB {
	s.Helper()
	backend, err := s.place.Open()
	s.noError(err)
	db := store.New(backend)
	s.Cleanup(func() { s.noError(db.Close()) })
	return db
}

func (s suite) commit(backend store.Backend, writes ...store.Write) {
	s.Helper()
	tx, err := backend.Write()
	s.noError(err)
	defer tx.Release()
	s.noError(tx.Commit(writes))
}

// drain reads a cursor to its end, and returns each pair as "key=value".
func drain(next store.Cursor) (pairs []string, err error) {
	for {
		key, value, err := next()
		if errors.Is(err, store.ErrNotFound) {
			return pairs, nil
		}
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, key+"="+string(value))
	}
}
