package store_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/records/store"
)

var errNoSpace = errors.New("no space left on device")

// A fillableDisk refuses large values while it is full. It accepts small ones, as a real
// file does while it has free pages.
type fillableDisk struct {
	store.Backend
	full    atomic.Bool
	commits atomic.Int64
}

type fillableTx struct {
	store.Transaction
	disk *fillableDisk
}

func (d *fillableDisk) Write() (store.Transaction, error) {
	tx, err := d.Backend.Write()
	return fillableTx{Transaction: tx, disk: d}, err
}

func (tx fillableTx) Commit(writes []store.Write) error {
	tx.disk.commits.Add(1)
	for _, w := range writes {
		if tx.disk.full.Load() && len(w.Value) > 500 {
			return errNoSpace
		}
	}
	return tx.Transaction.Commit(writes)
}

func TestAFullDiskStaysUnwritableUntilThereIsRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file, err := store.OpenFile(tempPath(t))
		noError(t, err)
		disk := &fillableDisk{Backend: file}
		db := store.New(disk)
		defer db.Close()
		checkOften := func(want error, wantCommits int64) {
			t.Helper()
			time.Sleep(time.Second)
			before := disk.commits.Load()
			for range 100 {
				if err := db.CheckWritable(); !errors.Is(err, want) {
					t.Fatalf("CheckWritable = %v, want %v", err, want)
				}
			}
			if got := disk.commits.Load() - before; got != wantCommits {
				t.Errorf("100 checks made %d commits, want %d", got, wantCommits)
			}
		}
		checkOften(nil, 0)

		disk.full.Store(true)
		if err := put(db, "large", strings.Repeat("x", 600)); !errors.Is(err, errNoSpace) {
			t.Fatalf("a large write = %v", err)
		}
		noError(t, put(db, "small", "x"))
		checkOften(errNoSpace, 1)

		disk.full.Store(false)
		checkOften(nil, 2)
		checkOften(nil, 0)
		wantKeys(t, db, "small")
	})
}
