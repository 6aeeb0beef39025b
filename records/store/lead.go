package store

import (
	"context"
	"errors"
)

// ErrNotLeader is returned for a write on a standby. The function given to Update has not been called.
var ErrNotLeader = errors.New("this process does not lead the database, and only the leader can write")

// AnswerSpace is where [Tx.Answer] writes, under the request's id. An [Inbox] keeps those
// writes with its requests.
const AnswerSpace = internalPrefix + "answers"

// A Replica is a Backend that several processes have open. At most one of them, the leader,
// can write. The others are standbys, and send it requests.
type Replica interface {
	Backend
	// Lead calls work for each term in which this process leads, until ctx is done.
	Lead(ctx context.Context, work func(context.Context) error) error
	// Term returns a context that is done when the present term ends, or nil on a standby.
	Term() context.Context
	// Ask sends a request to the leader's Inbox, and waits for the answer.
	Ask(ctx context.Context, request []byte) (answer []byte, err error)
}

// An Inbox is a Backend that can get requests from standbys.
type Inbox interface {
	Backend
	// Requests waits until there are requests with no answer, and returns the oldest.
	Requests(ctx context.Context) ([]Request, error)
}

// A Request is what a standby gave to [DB.Ask].
type Request struct {
	ID   string
	Body []byte
}

// Lead calls work whenever this process is the database's writer, until ctx is done. For a
// [Replica] that is once for each term, and work's context is done when the term ends. For
// any other backend it is just once.
//
// [DB.Close] cancels work and waits for it, so work can still write while it shuts down.
// Lead then returns ErrClosed.
func (db *DB) Lead(ctx context.Context, work func(context.Context) error) error {
	if !db.addLeader() {
		return ErrClosed
	}
	defer db.leaders.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stopWatching := context.AfterFunc(db.closing, func() { cancel(ErrClosed) })
	defer stopWatching()

	var err error
	if replica, ok := db.backend.(Replica); ok {
		err = replica.Lead(ctx, work)
	} else {
		err = work(ctx)
	}
	if err == nil && errors.Is(context.Cause(ctx), ErrClosed) {
		return ErrClosed
	}
	return err
}

// addLeader counts a call of Lead. It returns false if Close has been called.
func (db *DB) addLeader() bool {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closing.Err() != nil {
		return false
	}
	db.leaders.Add(1)
	return true
}

// Leading reports whether this process is the database's writer. If so, termEnded is closed
// once another process may write. It is nil if none ever can.
func (db *DB) Leading() (termEnded <-chan struct{}, leads bool) {
	replica, ok := db.backend.(Replica)
	if !ok {
		return nil, true
	}
	term := replica.Term()
	if term == nil {
		return nil, false
	}
	return term.Done(), true
}

// Ask sends a request to the leader through the database, and returns its answer. It is for
// a caller that got ErrNotLeader. While there is no leader, it waits for one. A request is
// carried out at most once. If Ask returns an error, that may still have happened.
func (db *DB) Ask(ctx context.Context, request []byte) (answer []byte, err error) {
	replica, ok := db.backend.(Replica)
	if !ok {
		return nil, errors.New("the database has no other process to ask")
	}
	return replica.Ask(ctx, request)
}

// Requests waits until standbys have sent requests that have no answer, and returns the
// oldest. Only one goroutine may call it. It returns a request until [Tx.Answer] has committed.
func (db *DB) Requests(ctx context.Context) ([]Request, error) {
	inbox, ok := db.backend.(Inbox)
	if !ok {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return inbox.Requests(ctx)
}

// Answer answers a request. The standby gets the answer only if the transaction commits.
func (tx *Tx) Answer(request Request, answer []byte) error {
	if err := tx.Writable(); err != nil {
		return err
	}
	tx.overlay.put(AnswerSpace, request.ID, append([]byte{}, answer...)) // never nil, which would delete
	return nil
}
