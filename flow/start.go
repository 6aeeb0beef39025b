package flow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pager/pager/records/store"
)

// A startRequest is a start that has been checked and encoded, but not yet stored.
type startRequest struct {
	input           json.RawMessage
	key             string
	priority        int
	id              ID        // "" for none
	tick            timestamp // set for a start by a schedule
	event           string    // the name of the event that triggered the start, if one did
	origin          origin
	parent          string // the run that may await this one, which a trigger does not have
	stopsWithParent bool
}

// prepare completes the request of a start that is not made by a trigger.
func (req *startRequest) prepare(from origin, options []StartOption) error {
	req.origin = from
	req.parent = from.run
	for _, option := range options {
		if err := option.applyToStart(req); err != nil {
			return err
		}
	}
	return nil
}

// Start starts a run, and returns once that is durable. With Join, Debounce or a
// batch, it may return a run that an earlier start created.
//
// Called with a flow's context, Start is a step named "start <flow>", and so happens
// only once. Called with a step's context, it returns the same run when a later try
// of that step starts the same input.
func (f *Flow[In, Out]) Start(ctx context.Context, in In, options ...StartOption) (*Run[Out], error) {
	req, err := f.newRequest(in, originOf(ctx), options)
	if err != nil {
		return nil, f.startError(err)
	}
	var future *resultFuture
	id, err := f.engine.writeOnce(ctx, "start "+f.def.name, req.id.before(req.input), func(tx *store.Tx) (string, error) {
		id, err := f.engine.startRun(tx, f.def, req)
		future = f.engine.futureOf(id)
		return id, err
	})
	if f.engine.mustAskLeader(ctx, err) {
		id, err = f.engine.askLeader(ctx, request{Op: opStart, Name: f.def.name, Data: req.input, ID: req.id})
	}
	if err != nil {
		return nil, f.startError(err)
	}
	return f.newHandle(id, future)
}

// StartIn is Start inside the caller's Update. The run exists only if that commits.
func (f *Flow[In, Out]) StartIn(tx *store.Tx, in In, options ...StartOption) (*Run[Out], error) {
	if err := tx.Writable(); err != nil {
		return nil, err
	}
	req, err := f.newRequest(in, f.engine.transactOrigin, options)
	if err != nil {
		return nil, f.startError(err)
	}
	id, err := f.engine.startRun(tx, f.def, req)
	if err != nil {
		return nil, f.startError(err)
	}
	return f.newHandle(id, f.engine.futureOf(id))
}

// newHandle returns the handle for an id from startRun, or ErrDropped if the id is "".
func (f *Flow[In, Out]) newHandle(id string, future *resultFuture) (*Run[Out], error) {
	if id == "" {
		return nil, f.startError(ErrDropped)
	}
	return &Run[Out]{ID: id, engine: f.engine, future: future}, nil
}

func (f *Flow[In, Out]) startError(err error) error {
	return fmt.Errorf("start flow %q: %w", f.def.name, err)
}

func (f *Flow[In, Out]) newRequest(in In, from origin, options []StartOption) (startRequest, error) {
	input, err := encode("the input", in)
	if err != nil {
		return startRequest{}, err
	}
	req := startRequest{input: input}
	if err := req.prepare(from, options); err != nil {
		return startRequest{}, err
	}
	err = f.setKeyAndPriority(&req, in)
	return req, err
}

// newRequestFromJSON is newRequest for a trigger or an invoke. It returns a panic in
// the Key or Order function as an error. With an error, it still returns as much of the
// request as it found out.
func (f *Flow[In, Out]) newRequestFromJSON(input json.RawMessage, defaultKey string) (startRequest, error) {
	req := startRequest{input: input, key: defaultKey}
	err := catchPanic(func() error {
		in, err := decode[In]("the input", input)
		if err != nil {
			return err
		}
		return f.setKeyAndPriority(&req, in)
	})
	return req, NoRetry(err)
}

func (f *Flow[In, Out]) setKeyAndPriority(req *startRequest, in In) error {
	if f.key != nil {
		req.key = f.key(in)
	}
	if f.order != nil {
		req.priority = f.order(in)
	}
	return checkKey(req.key)
}

// startRun stores a start. It returns the id of the run that the start created, joined
// or was collected into. It returns "" if Pace.Drop refused the start.
func (e *Engine) startRun(tx *store.Tx, d *definition, req startRequest) (string, error) {
	if req.id == "" {
		return e.admit(tx, d, req)
	}
	id, err := e.onceForID(tx, req.id.startKey(d.name), func() (string, error) {
		id, err := e.admit(tx, d, req)
		if err == nil && id == "" {
			return "", ErrDropped // so that the id stays unused
		}
		return id, err
	})
	if errors.Is(err, ErrDropped) {
		return "", nil
	}
	return id, err
}

// admit is startRun for a start whose id is new, or that has none.
func (e *Engine) admit(tx *store.Tx, d *definition, req startRequest) (string, error) {
	r, err := e.newRunRecord(tx, d, req)
	if err != nil {
		return "", err
	}
	if p := e.passes[req.parent]; req.stopsWithParent && p != nil && p.stopped.Load() {
		return "", errRunStopped
	}
	if d.collectsStarts() {
		r, err = e.collectingRun(tx, d, r)
		if err != nil {
			return "", err
		}
		if r.stored != nil { // an earlier start created the run
			return r.id, e.collect(tx, d, r, req)
		}
	} else {
		joinedID, err := e.runToJoin(tx, &r, req.origin.run)
		if err != nil || joinedID != "" {
			return joinedID, err
		}
	}
	if d.rules.Drop {
		if freeAt, err := e.takeRatePermit(tx, &r); err != nil || freeAt != 0 {
			return "", err
		}
	}
	if d.collectsStarts() {
		return r.id, e.collect(tx, d, r, req)
	}
	return r.id, e.advance(tx, r, stagePerKey)
}

// newRunRecord returns the record of a new run, without saving it.
func (e *Engine) newRunRecord(tx *store.Tx, d *definition, req startRequest) (runRecord, error) {
	sequence, err := e.nextSequence(tx)
	if err != nil {
		return runRecord{}, err
	}
	r := runRecord{
		id:              newRunID(sequence),
		Flow:            d.name,
		Key:             req.key,
		Input:           req.input,
		Event:           req.event,
		Tick:            req.tick,
		Lineage:         req.origin.lineage,
		Parent:          req.parent,
		StopsWithParent: req.stopsWithParent,
		Rules:           d.rules,
		Created:         now(),
	}
	r.Rules.Priority = req.priority
	return r, nil
}

// runToJoin returns the id of a run with r's flow and key that is under way, other than the
// starter. It returns "" if there is none, or if the flow does not have Join.
func (e *Engine) runToJoin(tx *store.Tx, r *runRecord, starter string) (string, error) {
	if !r.Rules.Join {
		return "", nil
	}
	other, err := e.findRun(tx, underWaySpan(r.Flow, r.Key), func(other *runRecord) bool { return other.id != starter })
	return other.id, err
}

// findRun returns the first run in a span of runsByKey that matches, or the zero record.
func (e *Engine) findRun(tx *store.Tx, span store.Span, matches func(*runRecord) bool) (runRecord, error) {
	for {
		entries, err := scanIndex(tx, runsByKey.index, span, 1)
		if err != nil || len(entries) == 0 {
			return runRecord{}, err
		}
		r, err := e.loadRun(tx, entries[0].Key)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return runRecord{}, err
		}
		if err == nil && runsByKey.matches(entries[0], r) && matches(&r) {
			return r, nil
		}
		span.From = entries[0].Sort + "\x00"
	}
}

// UnderWay reports whether a run of this key is queued, working or sleeping. It
// works in View and in Update, and reads one index entry.
func (f *Flow[In, Out]) UnderWay(tx *store.Tx, key string) (bool, error) {
	entries, err := scanIndex(tx, runsByKey.index, underWaySpan(f.def.name, key), 1)
	return len(entries) > 0, err
}
