package store_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/pager/pager/records/store"
)

var (
	byValue = store.NewIndex("value", func(v string) (string, bool) { return v, !strings.HasPrefix(v, "b") })
	words   = store.NewTable("words", byValue)
)

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "test.db") }

func open(t testing.TB, path string) *store.DB {
	t.Helper()
	db, err := store.Open(path)
	noError(t, err)
	t.Cleanup(func() { noError(t, db.Close()) })
	return db
}

func put(db *store.DB, key, value string) error {
	return db.Update(func(tx *store.Tx) error { return words.Put(tx, key, value) })
}

func wantKeys(t *testing.T, db *store.DB, want ...string) {
	t.Helper()
	var got []string
	noError(t, db.View(func(tx *store.Tx) error {
		for row, err := range words.Range(tx, store.Span{}) {
			noError(t, err)
			got = append(got, row.Key)
		}
		return nil
	}))
	if !slices.Equal(got, want) {
		t.Errorf("keys = %q, want %q", got, want)
	}
}

// A hookedBackend calls before ahead of each commit. If that fails, so does the commit.
type hookedBackend struct {
	store.Backend
	before func() error
}

type hookedTx struct {
	store.Transaction
	before func() error
}

func (b hookedBackend) Write() (store.Transaction, error) {
	tx, err := b.Backend.Write()
	return hookedTx{Transaction: tx, before: b.before}, err
}

func (tx hookedTx) Commit(writes []store.Write) error {
	if err := tx.before(); err != nil {
		return err
	}
	return tx.Transaction.Commit(writes)
}

func openHooked(t *testing.T, before func() error) *store.DB {
	file, err := store.OpenFile(tempPath(t))
	noError(t, err)
	db := store.New(hookedBackend{Backend: file, before: before})
	t.Cleanup(func() { noError(t, db.Close()) })
	return db
}

func TestWritersShareACommitAndFailAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var commits, calls atomic.Int32
		release := make(chan struct{})
		db := openHooked(t, func() error {
			commits.Add(1)
			<-release
			return nil
		})
		endings := []func() error{
			func() error { return nil }, // alone in the first commit, during which the others queue
			func() error { return nil },
			func() error { return errors.New("no") },
			func() error { panic("boom") },
			func() error {
				runtime.Goexit()
				return nil
			},
			func() error { return nil },
		}
		errs := make([]error, len(endings))
		var wg sync.WaitGroup
		for i, end := range endings {
			wg.Go(func() {
				errs[i] = db.Update(func(tx *store.Tx) error {
					calls.Add(1)
					return errors.Join(words.Put(tx, fmt.Sprint(i), "x"), end())
				})
			})
			synctest.Wait()
		}
		close(release)
		wg.Wait()

		wantKeys(t, db, "0", "1", "5")
		if commits.Load() != 2 || calls.Load() != 6 {
			t.Errorf("%d commits and %d calls, want 2 and 6", commits.Load(), calls.Load())
		}
		for i, err := range errs {
			if fails := i >= 2 && i <= 4; fails != (err != nil) {
				t.Errorf("update %d returned %v", i, err)
			}
		}
		if p, ok := errors.AsType[*store.PanicError](errs[3]); !ok || p.Value != "boom" {
			t.Errorf("the panic came back as %v", errs[3])
		}
	})
}

func TestFailedCommitRollsBackAndIsReportedUntilOneSucceeds(t *testing.T) {
	full := errors.New("disk full")
	fault := full
	db := openHooked(t, func() error { return fault })
	var hooks []string
	err := db.Update(func(tx *store.Tx) error {
		tx.AfterCommit(func() { hooks = append(hooks, "committed") })
		tx.OnRollback(func() { hooks = append(hooks, "first") })
		tx.OnRollback(func() { hooks = append(hooks, "second") })
		return words.Put(tx, "lost", "x")
	})
	if !errors.Is(err, full) || !errors.Is(db.WriteError(), full) {
		t.Errorf("Update = %v, WriteError = %v, want both to say %v", err, db.WriteError(), full)
	}
	if want := []string{"second", "first"}; !slices.Equal(hooks, want) {
		t.Errorf("hooks = %q, want %q", hooks, want)
	}
	fault = nil
	noError(t, put(db, "kept", "x"))
	noError(t, db.WriteError())
	wantKeys(t, db, "kept")
}

func TestAfterCommitRunsOutsideTheWriter(t *testing.T) {
	db := open(t, tempPath(t))
	noError(t, db.Update(func(tx *store.Tx) error {
		tx.AfterCommit(func() { noError(t, put(db, "b", "x")) })
		return words.Put(tx, "a", "x")
	}))
	wantKeys(t, db, "a", "b")
}

func TestMisuseIsRefused(t *testing.T) {
	db := open(t, tempPath(t))
	var leaked *store.Tx
	err := db.View(func(tx *store.Tx) error {
		leaked = tx
		return words.Put(tx, "a", "x")
	})
	if !errors.Is(err, store.ErrReadOnly) {
		t.Errorf("Put in View = %v", err)
	}
	if _, err := words.Get(leaked, "a"); err == nil || errors.Is(err, store.ErrNotFound) {
		t.Errorf("Get after the transaction = %v", err)
	}
	long := strings.Repeat("k", store.MaxKey+1)
	if put(db, long, "x") == nil || put(db, "a", long) == nil || put(db, "a", strings.Repeat("\x00", 700)) == nil {
		t.Error("a key or sort key over the limit was accepted")
	}
	noError(t, db.WriteError())
	noError(t, db.Close())
	if err := put(db, "a", "x"); !errors.Is(err, store.ErrClosed) {
		t.Errorf("Update after Close = %v", err)
	}
	if err := db.View(func(*store.Tx) error { return nil }); !errors.Is(err, store.ErrClosed) {
		t.Errorf("View after Close = %v", err)
	}
}
