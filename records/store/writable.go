package store

import (
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// A probe tests for room by writing probeSize bytes to probeSpace and deleting them
	// again. It has to be large, because small writes still fit in the free pages of a
	// file that cannot grow.
	probeSpace = internalPrefix + "probe"
	probeSize  = 1 << 20

	// checkInterval is the least time between two checks of the disk.
	checkInterval = time.Second
	// intervalAfterProbe replaces checkInterval after a probe that succeeded, so that a
	// disk which only looks full is not probed every second.
	intervalAfterProbe = time.Minute
)

// writability is the state behind [DB.CheckWritable].
type writability struct {
	mu        sync.Mutex
	failure   error // the error of the last failed commit, until a probe succeeds
	failures  int   // how many commits have failed
	nextCheck time.Time
}

// CheckWritable returns why the database cannot write, or nil if it can. Do not call it
// inside a transaction.
//
// It is usually cheap. But after a failed commit, or when the file's disk looks full, it
// commits a megabyte and deletes it again, at most once a second. After a failure it
// returns nil only once that has succeeded.
func (db *DB) CheckWritable() error {
	due, failed := db.writability.beginCheck()
	if due {
		if failed || db.diskLooksFull() {
			db.probe()
		}
	}
	db.writability.mu.Lock()
	defer db.writability.mu.Unlock()
	return db.writability.failure
}

// beginCheck reports whether a check is due, and if so whether a commit has failed. Only
// one caller in each interval is told that a check is due.
func (w *writability) beginCheck() (due, failed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	if now.Before(w.nextCheck) {
		return false, false
	}
	w.nextCheck = now.Add(checkInterval)
	return true, w.failure != nil
}

func (w *writability) recordFailure(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		w.nextCheck = time.Time{} // check a new failure at once
	}
	w.failure = err
	w.failures++
}

func (db *DB) diskLooksFull() bool {
	file, ok := db.backend.(*boltBackend)
	return ok && freeSpaceBelow(file.path, probeSize)
}

// probe clears the failure if a large write succeeds and no other commit fails meanwhile.
func (db *DB) probe() {
	w := &db.writability
	w.mu.Lock()
	failuresBefore := w.failures
	w.mu.Unlock()

	value := make([]byte, probeSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value) // never fails; random bytes cannot be compressed
	// If either commit fails, the writer has recorded the error.
	if err := db.putProbe(value); err != nil {
		return
	}
	if err := db.putProbe(nil); err != nil {
		return
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failures == failuresBefore {
		w.failure = nil
		w.nextCheck = time.Now().Add(intervalAfterProbe)
	}
}

func (db *DB) putProbe(value []byte) error {
	return db.Update(func(tx *Tx) error {
		tx.overlay.put(probeSpace, "", value)
		return nil
	})
}
