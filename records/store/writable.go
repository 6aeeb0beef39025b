package store

import (
	"crypto/rand"
	"sync"
	"time"
)

const (
	// probeSpace holds a value of probeSize bytes for the moment of a probe. That is
	// more than the gaps that a full file has left, in which small writes still fit.
	probeSpace = internalPrefix + "probe"
	probeSize  = 1 << 20

	// checkInterval is the least time between two looks at the disk.
	checkInterval = time.Second
	// probeTrusted is how long a probe that worked outweighs a disk that looks full.
	probeTrusted = time.Minute
)

// writability is what a DB knows of whether it can write.
type writability struct {
	mu        sync.Mutex
	failure   error // of the last commit that failed, until a probe works
	failures  int   // how many commits have failed
	nextCheck time.Time
}

// CheckWritable returns why the database cannot write, or nil if it can.
//
// After a failed commit, or when the file's disk looks full, it returns nil only once
// it has committed a megabyte and deleted it again. It tries that at most once a
// second, and is otherwise cheap. Do not call it inside a transaction.
func (db *DB) CheckWritable() error {
	due, failed := db.writability.beginCheck()
	if due && (failed || db.diskLooksFull()) {
		db.probe()
	}
	db.writability.mu.Lock()
	defer db.writability.mu.Unlock()
	return db.writability.failure
}

// beginCheck reports whether it is the caller's turn to look at the disk, and
// whether a commit has failed.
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

func (w *writability) noteFailure(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		w.nextCheck = time.Time{}
	}
	w.failure = err
	w.failures++
}

func (db *DB) diskLooksFull() bool {
	file, ok := db.backend.(*boltBackend)
	return ok && diskHasLess(file.path, probeSize)
}

// probe clears the failure if a large write works and no other fails meanwhile.
func (db *DB) probe() {
	w := &db.writability
	w.mu.Lock()
	failuresBefore := w.failures
	w.mu.Unlock()

	value := make([]byte, probeSize)
	_, _ = rand.Read(value) // never fails; random bytes cannot be compressed
	if db.putProbe(value) != nil || db.putProbe(nil) != nil {
		return
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failures == failuresBefore {
		w.failure = nil
		w.nextCheck = time.Now().Add(probeTrusted)
	}
}

func (db *DB) putProbe(value []byte) error {
	return db.Update(func(tx *Tx) error {
		tx.overlay.put(probeSpace, "", value)
		return nil
	})
}
