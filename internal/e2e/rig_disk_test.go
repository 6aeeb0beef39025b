package e2e

import (
	"context"
	"path/filepath"
	"sync/atomic"
	"syscall"

	bolt "go.etcd.io/bbolt"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/records/store"
)

// A testDisk can be filled and freed. While it is full, every commit fails with ENOSPC.
type testDisk struct{ full atomic.Bool }

func (d *testDisk) fill() { d.full.Store(true) }

func (d *testDisk) free() { d.full.Store(false) }

// addDisk puts pager's store on a test disk, and restarts pager if it is running.
func (r *rig) addDisk() *testDisk {
	disk := &testDisk{}
	r.WrapStore = func(backend store.Backend) store.Backend { return diskBackend{Backend: backend, disk: disk} }
	r.t.Cleanup(disk.free) // so that pager can stop cleanly
	if r.Pager != nil {
		r.restartAfter(0)
	}
	return disk
}

type diskBackend struct {
	store.Backend
	disk *testDisk
}

func (b diskBackend) Write() (store.Transaction, error) {
	tx, err := b.Backend.Write()
	return diskTransaction{Transaction: tx, disk: b.disk}, err
}

type diskTransaction struct {
	store.Transaction
	disk *testDisk
}

func (tx diskTransaction) Commit(writes []store.Write) error {
	if tx.disk.full.Load() {
		return syscall.ENOSPC
	}
	return tx.Transaction.Commit(writes)
}

// fillDuring fills the disk while Telegram performs the next call that contains a text.
func (r *rig) fillDuring(disk *testDisk, method, text string) {
	fill := fakegram.After(func(context.Context) { disk.fill() })
	r.telegram.Inject(fakegram.Fault{Method: method, When: containing(text), Times: 1, Effect: fill})
}

// damage flips a bit in the records of a table that choose accepts, while pager is down.
func (r *rig) damage(table string, choose func(key string) bool) {
	r.t.Helper()
	r.stop()
	db, err := bolt.Open(filepath.Join(r.dir, "pager.db"), 0o600, nil)
	r.must(err)
	defer db.Close()
	r.must(db.Update(func(tx *bolt.Tx) error {
		bucket, damaged := tx.Bucket([]byte(table)), map[string][]byte{}
		r.must(bucket.ForEach(func(key, value []byte) error {
			if choose(string(key)) {
				damaged[string(key)] = append(value[:len(value)-1:len(value)-1], value[len(value)-1]^1)
			}
			return nil
		}))
		if len(damaged) == 0 {
			r.t.Fatalf("no record of %q was damaged", table)
		}
		for key, value := range damaged {
			r.must(bucket.Put([]byte(key), value))
		}
		return nil
	}))
}
