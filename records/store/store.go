// Package store is an ordered, transactional key-value store with typed tables
// and indexes, kept in one file or, through package postgres, in PostgreSQL.
//
// Writers share commits: whoever calls [DB.Update] during one commit joins the
// next, so many writers pay for one sync and a lone writer waits for nobody.
//
// It keeps these spaces in its [Backend]:
//
//	table        key       -> checksum, the row's index entries, the value as JSON
//	table/index  sort, key -> empty
//
// To use a DB in a testing/synctest bubble, open and close it there.
package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"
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
	// ErrMustReopen is returned for a commit that may be stored though it failed, and
	// for every write after it.
	ErrMustReopen = errors.New("the database must be reopened after a failed sync")
)

// A DB is an open database. It is safe for concurrent use.
type DB struct {
	backend  Backend
	stopped  chan struct{} // closed when the writer has ended
	close    func() error
	watchers watchers

	writability writability
	broken      chan struct{} // closed at the first ErrMustReopen
	markBroken  func()

	mu       sync.Mutex // never held during a wait
	arrived  sync.Cond  // wakes the writer
	queue    []*request
	closed   bool
	writeErr error
}

// Open opens the database in a file, which it creates with mode 0600 if there
// is none. A file that it cannot read is reported and left as it is.
func Open(path string) (*DB, error) {
	file, err := OpenFile(path)
	if err != nil {
		return nil, err
	}
	return New(file), nil
}

// New returns a database on a backend, which it then owns.
func New(backend Backend) *DB {
	db := &DB{backend: backend, stopped: make(chan struct{}), broken: make(chan struct{})}
	db.markBroken = sync.OnceFunc(func() { close(db.broken) })
	db.arrived.L = &db.mu
	db.close = sync.OnceValue(func() error {
		db.mu.Lock()
		db.closed = true
		db.mu.Unlock()
		db.arrived.Signal()
		<-db.stopped
		return backend.Close()
	})
	go db.write(nil)
	return db
}

// Close finishes the transactions already begun and releases the database. It
// may be called more than once.
func (db *DB) Close() error { return db.close() }

// Closed returns a channel that is closed once Close has let the last write finish.
func (db *DB) Closed() <-chan struct{} { return db.stopped }

// Broken returns a channel that is closed once writes fail with [ErrMustReopen].
// The last commit may then be stored though its callers were told otherwise, so close
// the database, open it again, and build anew whatever keeps part of it in memory.
func (db *DB) Broken() <-chan struct{} { return db.broken }

// View calls fn with a snapshot of the latest commit. Keep it short, and never
// begin another transaction inside it: a file that must grow waits for readers.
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

// Update calls fn, at most once, and returns nil when its writes are durable.
// If fn returns an error, panics or calls runtime.Goexit, its writes are dropped
// and Update returns an error; others in the same commit are not affected.
//
// The functions of all callers run one after another on the store's own
// goroutine, so fn must not wait, use the network or begin a transaction.
func (db *DB) Update(fn func(*Tx) error) error {
	req := &request{fn: fn, done: make(chan struct{})}
	if !db.enqueue(req) {
		return ErrClosed
	}
	<-req.done
	if req.err == nil {
		callAll(req.tx.afterCommit)
	}
	return req.err
}

// callAll calls the hooks in order, the rest of them also if one panics.
func callAll(hooks []func()) {
	for _, hook := range slices.Backward(hooks) {
		defer hook()
	}
}

// WriteError returns why the last commit failed, or nil if it succeeded. A small
// commit can succeed on a full disk: [DB.CheckWritable] is not misled by that.
func (db *DB) WriteError() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.writeErr
}
