// Package store is an ordered, transactional key-value store with typed tables and
// indexes. It keeps its data in one file or, through package postgres, in PostgreSQL.
//
// Writers share commits. One goroutine, the writer, calls the functions that are given
// to [DB.Update]. All calls that arrive during one commit go into the next, so many
// writers pay for one sync and a lone writer does not wait. Until the commit, their
// writes are held in memory, where those of a function that fails can be undone.
//
// A [Backend] stores keys in named spaces, which are like the buckets of bbolt. Each
// table and each index has a space:
//
//	table        key             -> checksum, the row's index entries, the value as JSON
//	table/index  sort key, key   -> empty
//
// To use a DB in a testing/synctest bubble, open and close it inside the bubble.
package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
)

var (
	// ErrNotFound is returned for a key that has no value.
	ErrNotFound = errors.New("not found")
	// ErrLocked is returned for a database that another process has open for writing.
	ErrLocked = errors.New("the database is in use by another process")
	// ErrClosed is returned by a DB after Close.
	ErrClosed = errors.New("the database is closed")
	// ErrReadOnly is returned for a write inside View.
	ErrReadOnly = errors.New("the transaction is read-only: write inside Update, not View")
	// ErrMustReopen is returned for a commit that failed but may be stored all the same.
	// Every later write returns it too.
	ErrMustReopen = errors.New("the database must be reopened after a failed sync")
)

// A DB is an open database. It is safe for concurrent use.
type DB struct {
	backend     Backend
	watchers    watchers
	writability writability

	largeWrites *semaphore.Weighted // the bytes that calls of UpdateLarge have under way
	leaders     sync.WaitGroup      // the calls of Lead

	closing    context.Context // done once Close has been called
	closeOnce  func() error
	writerDone chan struct{} // closed when the writer has ended
	broken     chan struct{} // closed at the first ErrMustReopen
	markBroken func()        // closes broken, once

	mu           sync.Mutex // guards the fields below, and is never held during I/O
	queueChanged sync.Cond  // wakes the writer for a new request, or for Close
	queue        []*request
	closed       bool
	writeErr     error // the result of the last commit
}

// Open opens the database in a file. If there is no file, it creates one with mode 0600.
// If the file cannot be read, Open returns an error and leaves the file unchanged.
func Open(path string) (*DB, error) {
	file, err := OpenFile(path)
	if err != nil {
		return nil, err
	}
	return New(file), nil
}

// New returns a database on a backend. Closing the database closes the backend.
func New(backend Backend) *DB {
	db := &DB{backend: backend, writerDone: make(chan struct{}), broken: make(chan struct{})}
	db.markBroken = sync.OnceFunc(func() { close(db.broken) })
	db.queueChanged.L = &db.mu
	db.largeWrites = semaphore.NewWeighted(maxBatchBytes)
	var beginClosing context.CancelFunc
	db.closing, beginClosing = context.WithCancel(context.Background())
	db.closeOnce = sync.OnceValue(func() error {
		db.mu.Lock()
		beginClosing() // under the lock, so that addLeader cannot count a call after the wait
		db.mu.Unlock()
		db.leaders.Wait()

		db.mu.Lock()
		db.closed = true
		db.mu.Unlock()
		db.queueChanged.Signal()
		<-db.writerDone
		return backend.Close()
	})
	go db.runWriter(nil)
	return db
}

// Close ends the calls of [DB.Lead], finishes the transactions already begun and releases
// the database. It may be called more than once.
func (db *DB) Close() error { return db.closeOnce() }

// Closed returns a channel that is closed after Close, once the last write has finished.
func (db *DB) Closed() <-chan struct{} { return db.writerDone }

// Broken returns a channel that is closed once writes fail with [ErrMustReopen]. The last
// commit may then be stored, although its callers got an error. To recover, close the
// database, open it again, and rebuild everything that keeps some of its data in memory.
func (db *DB) Broken() <-chan struct{} { return db.broken }

// View calls fn with a snapshot of the latest commit. Keep fn short, and never begin
// another transaction inside it. When the file has to grow it waits for all readers, so
// that could deadlock.
func (db *DB) View(fn func(*Tx) error) error {
	snapshot, err := db.backend.Read()
	if err != nil {
		return fmt.Errorf("begin reading: %w", err)
	}
	defer snapshot.Release()
	tx := &Tx{db: db, snapshot: snapshot}
	defer tx.end()
	return fn(tx)
}

// Update calls fn at most once, and returns nil when its writes are durable. If fn
// returns an error, panics or calls runtime.Goexit, its writes are rolled back and Update
// returns an error. That does not affect the other functions in the same commit.
//
// The functions of all callers run one after another on the store's own goroutine, so fn
// must not block, use the network or begin a transaction.
func (db *DB) Update(fn func(*Tx) error) error {
	req := &request{fn: fn, done: make(chan struct{})}
	if !db.enqueue(req) {
		return ErrClosed
	}
	<-req.done
	if req.err == nil {
		callHooks(req.tx.afterCommit)
	}
	return req.err
}

// UpdateLarge is Update for a function that writes about size bytes. If that is a lot, it
// first waits for other large writes. Only one commit's worth of them is then ahead of any
// call of Update, however many there are.
func (db *DB) UpdateLarge(size int, fn func(*Tx) error) error {
	if size < largeWriteBytes {
		return db.Update(fn)
	}
	weight := int64(min(size, maxBatchBytes))
	if err := db.largeWrites.Acquire(context.Background(), weight); err != nil {
		return err
	}
	defer db.largeWrites.Release(weight)
	return db.Update(fn)
}

// callHooks calls the hooks in order. It defers them so that, if one panics, the rest
// are still called.
func callHooks(hooks []func()) {
	for _, hook := range slices.Backward(hooks) {
		defer hook()
	}
}

// WriteError returns why the last commit failed, or nil if it succeeded. A small commit
// can succeed on a full disk, so use [DB.CheckWritable] to find out whether there is room.
func (db *DB) WriteError() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.writeErr
}
