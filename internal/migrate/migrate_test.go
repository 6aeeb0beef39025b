package migrate

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/pager/pager/records/store"
)

func TestEveryFormatHasItsMigration(t *testing.T) {
	for format := store.FirstFormat + 1; format <= store.Format; format++ {
		if migrations[format] == nil {
			t.Errorf("no migration leads to format %d", format)
		}
	}
}

var errRefused = errors.New("the commit is refused")

// A refusingBackend refuses every commit while refuse is set.
type refusingBackend struct {
	store.Backend
	refuse bool
}

type refusedTx struct{ store.Transaction }

func (b *refusingBackend) Write() (store.Transaction, error) {
	tx, err := b.Backend.Write()
	if b.refuse {
		return refusedTx{tx}, err
	}
	return tx, err
}

func (refusedTx) Commit([]store.Write) error { return errRefused }

func TestAMigrationThatFailsLeavesTheOldStoreAndCanBeTriedAgain(t *testing.T) {
	log, dir := slog.New(slog.DiscardHandler), t.TempDir()
	file, err := store.OpenFile(filepath.Join(t.TempDir(), "pager.db"))
	if err != nil {
		t.Fatal(err)
	}
	backend := &refusingBackend{Backend: file}
	db := store.New(backend)
	defer db.Close()
	if err := db.Update(func(tx *store.Tx) error { return store.NewTable[string]("values").Put(tx, "a", "b") }); err != nil {
		t.Fatal(err)
	}
	expect := func(when string, err, wantErr error, wantFormat, wantBackups int) {
		t.Helper()
		format, _ := db.Format()
		backups, _ := os.ReadDir(dir)
		if !errors.Is(err, wantErr) || format != wantFormat || len(backups) != wantBackups {
			t.Errorf("%s: error %v, format %d and %d backups, want %v, %d and %d",
				when, err, format, len(backups), wantErr, wantFormat, wantBackups)
		}
	}

	expect("with nowhere to keep the backup", Run(db, filepath.Join(dir, "missing"), log), os.ErrNotExist, store.FirstFormat, 0)
	backend.refuse = true
	expect("with the commit refused", Run(db, dir, log), errRefused, store.FirstFormat, 1)
	backend.refuse = false
	kept, _ := os.ReadDir(dir)
	if err := os.WriteFile(filepath.Join(dir, kept[0].Name()+".new-1"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	expect("after a try that was killed in its backup", Run(db, dir, log), nil, store.Format, 1)
}
