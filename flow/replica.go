package flow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pager/pager/records/store"
)

// This file lets a process that does not lead the database make its writes. It sends each
// to the leader as a request, which the leader answers in the transaction that carries it out.

// askTimeout is how long Stop, Retry and Resume, which take no context, wait for a leader.
const askTimeout = 30 * time.Second

// An operation is what a request asks for.
type operation string

const (
	opStart  operation = "start"
	opEmit   operation = "emit"
	opStop   operation = "stop"
	opRetry  operation = "retry"
	opResume operation = "resume"
)

// A request travels as JSON, also between two versions of a program. So does an answer.
type request struct {
	Op   operation
	Name string          // of the flow or the event, or the id of the run
	Key  string          `json:",omitempty"` // of the event
	Data json.RawMessage `json:",omitempty"` // the run's input, or the event's data
	ID   ID              `json:",omitempty"`
}

type answer struct {
	Run   string `json:",omitempty"` // the result of startRun
	Error string `json:",omitempty"`
}

// mustAskLeader reports whether a write failed only because another process leads. A run's
// own writes are never sent on: the new leader has taken the run over, and makes them itself.
func (e *Engine) mustAskLeader(ctx context.Context, err error) bool {
	p := scopeOf(ctx).pass
	inOwnRun := p != nil && p.engine == e
	return errors.Is(err, store.ErrNotLeader) && !inOwnRun
}

// askLeader sends a request and waits for its answer. For a start, it returns the run's id.
func (e *Engine) askLeader(ctx context.Context, req request) (runID string, err error) {
	body, err := json.Marshal(req)
	if err != nil {
		return "", err
	}
	body, err = e.db.Ask(ctx, body)
	if err != nil {
		return "", err
	}
	var a answer
	if err := json.Unmarshal(body, &a); err != nil {
		return "", fmt.Errorf("read the leader's answer: %w", err)
	}
	if a.Error != "" {
		return "", errorFromText(a.Error)
	}
	return a.Run, nil
}

// errorFromText rebuilds an error that the leader sent, so that errors.Is works on it.
func errorFromText(text string) error {
	for _, known := range []error{ErrNotFound, ErrEnded, ErrCannotRetry, ErrCannotResume} {
		if rest, ok := strings.CutPrefix(text, known.Error()); ok {
			return fmt.Errorf("%w%s", known, rest)
		}
	}
	return errors.New(text)
}

// serveRequests answers the requests of other processes until ctx is done.
func (e *Engine) serveRequests(ctx context.Context) {
	for ctx.Err() == nil {
		_ = e.retryStore(ctx, func() error { // it logs the errors, and gives up only with ctx
			requests, err := e.db.Requests(ctx)
			if err != nil {
				return err
			}
			var group errgroup.Group // so that they share a commit
			for _, received := range requests {
				group.Go(func() error { return e.serveRequest(received) })
			}
			return group.Wait()
		})
	}
}

// serveRequest carries out a request and answers it. It returns an error if it could not answer.
func (e *Engine) serveRequest(received store.Request) error {
	var req request
	err := json.Unmarshal(received.Body, &req)
	if err == nil {
		err = e.db.UpdateLarge(len(received.Body), func(tx *store.Tx) error {
			a, err := e.carryOut(tx, req)
			if err != nil {
				return err
			}
			return a.send(tx, received)
		})
	}
	if err == nil {
		return nil
	}
	return e.db.Update(func(tx *store.Tx) error { return answer{Error: err.Error()}.send(tx, received) })
}

func (a answer) send(tx *store.Tx, to store.Request) error {
	body, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return tx.Answer(to, body)
}

// carryOut goes by the leader's own definitions, which may be older or newer than the sender's.
func (e *Engine) carryOut(tx *store.Tx, req request) (answer, error) {
	switch req.Op {
	case opStart:
		d := e.registry.lookup(req.Name)
		if d == nil {
			return answer{}, errors.New("the process that leads does not define this flow: upgrade it first")
		}
		start, err := d.newRequest(req.Data, "")
		if err != nil {
			return answer{}, err
		}
		start.id = req.ID
		id, err := e.startRun(tx, d, start)
		return answer{Run: id}, err
	case opEmit:
		if err := e.checkEventData(eventType{name: req.Name}, req.Data); err != nil {
			return answer{}, err
		}
		return answer{}, e.emit(tx, emitRequest{name: req.Name, key: req.Key, data: req.Data, id: req.ID})
	case opStop, opRetry, opResume:
		refusal, err := e.changeRunIn(tx, req.Op, req.Name)
		if refusal != nil {
			return answer{Error: refusal.Error()}, err
		}
		return answer{}, err
	}
	return answer{}, fmt.Errorf("the process that leads cannot %.40s: upgrade it first", req.Op)
}

// changeRun stops, retries or resumes a run, in whichever process leads.
func (e *Engine) changeRun(op operation, id string) error {
	var refusal error
	err := e.db.Update(func(tx *store.Tx) (err error) {
		refusal, err = e.changeRunIn(tx, op, id)
		return err
	})
	if errors.Is(err, store.ErrNotLeader) {
		ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
		defer cancel()
		_, err = e.askLeader(ctx, request{Op: op, Name: id})
	}
	if err != nil {
		return err
	}
	return refusal
}

// changeRunIn is changeRun inside Update. With only a refusal the transaction must still
// commit, because loadRun may have replaced a damaged record in it.
func (e *Engine) changeRunIn(tx *store.Tx, op operation, id string) (refusal, err error) {
	// The id comes from the user, so a missing run is not a sign of damage.
	if _, err := readRun(tx, id); errors.Is(err, ErrNotFound) {
		return nil, err
	}
	r, err := e.loadRun(tx, id)
	switch {
	case err != nil:
		return nil, err
	case op == opRetry:
		return e.retryRun(tx, r)
	case op == opResume:
		return e.resumeRun(tx, r)
	}
	return e.stopUnlessEnded(tx, r)
}
