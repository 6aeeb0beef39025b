package store

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
)

const (
	// These limit what shares a commit, and so how long a write waits for it. A batch ends
	// with the function that takes it past maxBatchBytes.
	maxBatchSize  = 2048
	maxBatchBytes = 4 << 20
	// largeWriteBytes is the size from which UpdateLarge holds a write back.
	largeWriteBytes = 32 << 10
)

// A PanicError is returned by Update for a function that panicked.
type PanicError struct {
	Value any
	Stack []byte
}

// Error leaves out the panic's value, which may contain stored data.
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
	requests  []*request
	called    int // how many of the requests have been started
	backendTx Transaction
	overlay   overlay
}

// enqueue hands a request to the writer. It returns false if the database is closed.
func (db *DB) enqueue(req *request) bool {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed {
		return false
	}
	db.queue = append(db.queue, req)
	db.queueChanged.Signal()
	return true
}

// dequeue waits for requests. It returns none once the database is closed and the queue
// is empty.
func (db *DB) dequeue() []*request {
	db.mu.Lock()
	defer db.mu.Unlock()
	for len(db.queue) == 0 && !db.closed {
		db.queueChanged.Wait()
	}
	n := min(len(db.queue), maxBatchSize)
	requests := slices.Clone(db.queue[:n])
	db.queue = slices.Delete(db.queue, 0, n)
	return requests
}

// requeue puts requests back at the head of the queue.
func (db *DB) requeue(requests []*request) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.queue = slices.Insert(db.queue, 0, requests...)
}

// runWriter is the writer goroutine. It commits batches until the database is closed.
//
// A function that calls runtime.Goexit ends this goroutine in the middle of a batch. The
// deferred call then starts a new writer, and passes it that batch to finish.
func (db *DB) runWriter(b *batch) {
	defer func() {
		if b != nil {
			go db.runWriter(b)
		}
	}()
	if b == nil {
		b = db.nextBatch()
	}
	for b != nil {
		for b.called < len(b.requests) && b.overlay.bytes < maxBatchBytes {
			req := b.requests[b.called]
			b.called++ // before the call, so that a new writer does not repeat it
			b.call(db, req)
		}
		db.requeue(b.requests[b.called:])
		b.requests = b.requests[:b.called]
		db.commit(b)
		b = db.nextBatch()
	}
	close(db.writerDone)
}

// nextBatch waits for the next batch, or returns nil once the database is closed.
func (db *DB) nextBatch() *batch {
	for {
		requests := db.dequeue()
		if len(requests) == 0 {
			return nil
		}
		backendTx, err := db.backend.Write()
		if err == nil {
			return &batch{requests: requests, backendTx: backendTx}
		}
		if !errors.Is(err, ErrNotLeader) { // which is no fault of the database
			err = db.recordCommit(err)
		}
		finishRequests(requests, err)
	}
}

// call runs one function, and rolls back its writes unless it returns nil.
func (b *batch) call(db *DB, req *request) {
	req.tx = Tx{db: db, snapshot: b.backendTx, overlay: &b.overlay}
	req.err = ErrExited // stays set if fn calls runtime.Goexit
	defer func() {
		if v := recover(); v != nil {
			req.err = &PanicError{Value: v, Stack: debug.Stack()}
		}
		req.tx.end()
		if req.err == nil {
			b.overlay.setSavepoint()
			return
		}
		b.overlay.rollBackToSavepoint()
		req.tx.callRollbackHooks()
	}()
	req.err = req.fn(&req.tx)
}

func (db *DB) commit(b *batch) {
	var err error
	if writes := b.overlay.writes(); len(writes) > 0 {
		err = db.recordCommit(b.backendTx.Commit(writes))
	} else if confirmer, ok := b.backendTx.(Confirmer); ok {
		err = confirmer.Confirm()
	}
	b.backendTx.Release()
	finishRequests(b.requests, err)
}

// recordCommit remembers the result of a commit, and returns the error for its callers.
func (db *DB) recordCommit(err error) error {
	if err != nil {
		err = fmt.Errorf("commit: %w", err)
		db.writability.recordFailure(err)
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.writeErr = err
	if errors.Is(err, ErrMustReopen) {
		db.markBroken()
	}
	return err
}

// finishRequests lets the calls of Update return. If the commit failed, all of them get
// its error. That includes a function that had an error of its own, because the cause may
// have been another function's write, which is now lost.
func finishRequests(requests []*request, commitErr error) {
	if commitErr != nil {
		for _, req := range slices.Backward(requests) {
			req.tx.callRollbackHooks()
			req.err = commitErr
		}
	}
	for _, req := range requests {
		close(req.done)
	}
}
