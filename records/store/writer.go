package store

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
)

// maxShare bounds how many functions share a commit, and so its latency.
const maxShare = 2048

// A PanicError is returned by Update for a function that panicked.
type PanicError struct {
	Value any
	Stack []byte
}

// Error leaves out the value, which may quote what is stored.
func (e *PanicError) Error() string {
	return fmt.Sprintf("panic in a transaction, with a value of type %T\n%s", e.Value, e.Stack)
}

// ErrExited is returned by Update for a function that called runtime.Goexit.
var ErrExited = errors.New("runtime.Goexit in a transaction")

// A request is one call of Update.
type request struct {
	fn   func(*Tx) error
	tx   Tx
	err  error
	done chan struct{}
}

// A batch is the requests that share one commit.
type batch struct {
	requests []*request
	called   int
	backend  Transaction
	overlay  overlay
}

func (db *DB) enqueue(req *request) bool {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed {
		return false
	}
	db.queue = append(db.queue, req)
	db.arrived.Signal()
	return true
}

// dequeue waits for requests. It returns none once the database is closed.
func (db *DB) dequeue() []*request {
	db.mu.Lock()
	defer db.mu.Unlock()
	for len(db.queue) == 0 && !db.closed {
		db.arrived.Wait()
	}
	n := min(len(db.queue), maxShare)
	requests := slices.Clone(db.queue[:n])
	db.queue = slices.Delete(db.queue, 0, n)
	return requests
}

// write is the writer's goroutine. When a function takes that goroutine with it
// by runtime.Goexit, a new one takes up the batch where it was left.
func (db *DB) write(b *batch) {
	defer func() {
		if b != nil {
			go db.write(b)
		}
	}()
	if b == nil {
		b = db.begin()
	}
	for ; b != nil; b = db.begin() {
		for b.called < len(b.requests) {
			b.called++
			b.call(db, b.requests[b.called-1])
		}
		db.commit(b)
	}
	close(db.stopped)
}

// begin waits for the next batch, or returns nil once the database is closed.
func (db *DB) begin() *batch {
	for {
		requests := db.dequeue()
		if len(requests) == 0 {
			return nil
		}
		backend, err := db.backend.Write()
		if err == nil {
			return &batch{requests: requests, backend: backend}
		}
		answer(requests, db.noteCommit(err))
	}
}

// call runs one function, and takes back its writes unless it returns nil.
func (b *batch) call(db *DB, req *request) {
	req.tx = Tx{db: db, snapshot: b.backend, overlay: &b.overlay}
	req.err = ErrExited
	defer func() {
		if v := recover(); v != nil {
			req.err = &PanicError{Value: v, Stack: debug.Stack()}
		}
		req.tx.end()
		if req.err == nil {
			b.overlay.keep()
			return
		}
		b.overlay.revert()
		req.tx.rollBack()
	}()
	req.err = req.fn(&req.tx)
}

func (db *DB) commit(b *batch) {
	var err error
	if writes := b.overlay.writes(); len(writes) > 0 {
		err = db.noteCommit(b.backend.Commit(writes))
	}
	b.backend.Release()
	answer(b.requests, err)
}

func (db *DB) noteCommit(err error) error {
	if err != nil {
		err = fmt.Errorf("commit: %w", err)
		db.writability.noteFailure(err)
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.writeErr = err
	if errors.Is(err, ErrMustReopen) {
		db.markBroken()
	}
	return err
}

// answer lets the callers go. A failed commit also replaces a function's own
// error, which may rest on writes that are now lost.
func answer(requests []*request, commitErr error) {
	if commitErr != nil {
		for _, req := range slices.Backward(requests) {
			req.tx.rollBack()
			req.err = commitErr
		}
	}
	for _, req := range requests {
		close(req.done)
	}
}
