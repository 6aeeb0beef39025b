package store_test

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/records/store"
)

// A slowBackend takes a second for each commit, and notes the size of the largest.
type slowBackend struct {
	store.Backend
	largest int
}

type slowTransaction struct {
	store.Transaction
	backend *slowBackend
}

func (b *slowBackend) Write() (store.Transaction, error) {
	tx, err := b.Backend.Write()
	return slowTransaction{Transaction: tx, backend: b}, err
}

func (t slowTransaction) Commit(writes []store.Write) error {
	size := 0
	for _, w := range writes {
		size += len(w.Value)
	}
	t.backend.largest = max(t.backend.largest, size)
	time.Sleep(time.Second)
	return t.Transaction.Commit(writes)
}

func openSlow(t *testing.T) (*slowBackend, *store.DB) {
	file, err := store.OpenFile(tempPath(t))
	noError(t, err)
	backend := &slowBackend{Backend: file}
	db := store.New(backend)
	t.Cleanup(func() { noError(t, db.Close()) })
	return backend, db
}

const largeSize = 2 << 20

var blobs = store.NewTable[string]("blobs")

// startLargeWrites begins seven writes of 2 MB, and returns once they all wait.
func startLargeWrites(t *testing.T, update func(func(*store.Tx) error) error) *sync.WaitGroup {
	var writers sync.WaitGroup
	for i := range int64(7) {
		writers.Go(func() {
			err := update(func(tx *store.Tx) error { return blobs.Put(tx, store.IntKey(i), strings.Repeat("x", largeSize)) })
			if err != nil {
				t.Error(err)
			}
		})
	}
	synctest.Wait()
	return &writers
}

func TestACommitIsLimitedInBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend, db := openSlow(t)
		startLargeWrites(t, db.Update).Wait()
		if backend.largest >= 3*largeSize {
			t.Errorf("one commit had %d bytes", backend.largest)
		}
	})
}

func TestASmallWriteDoesNotQueueBehindLargeOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, db := openSlow(t)
		writers := startLargeWrites(t, func(fn func(*store.Tx) error) error { return db.UpdateLarge(largeSize, fn) })
		began := time.Now()
		noError(t, put(db, "small", "x"))
		if took := time.Since(began); took > 2*time.Second {
			t.Errorf("it took %v, want only the commit that had begun and its own", took)
		}
		writers.Wait()
	})
}
