package flow

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/pager/pager/records/store"
)

// A start is a request for a run, ready to be written.
type start struct {
	input    json.RawMessage
	key      string
	priority int
	event    string
	lineage  []string
}

// Start starts a run, and returns once that is durable. With Join, Debounce or a
// batch, the run may be one that an earlier start made.
//
// With a flow's context it is a step, "start <name>", and so happens once. With a
// step's context, a later try that starts the same input gets the same run.
func (f *Flow[In, Out]) Start(ctx context.Context, in In) (*Run[Out], error) {
	s, err := f.prepare(in)
	if err != nil {
		return nil, err
	}
	s.lineage = lineageOf(ctx)
	var first *shortcut
	id, err := f.engine.once(ctx, "start "+f.def.name, s.input, func(tx *store.Tx) (string, error) {
		id, err := f.engine.start(tx, f.def, s)
		first = f.engine.shortcut(id)
		return id, err
	})
	return f.handle(id, first, err)
}

// StartIn is Start inside the caller's Update: the run exists if that commits.
func (f *Flow[In, Out]) StartIn(tx *store.Tx, in In) (*Run[Out], error) {
	if err := tx.Writable(); err != nil {
		return nil, err
	}
	s, err := f.prepare(in)
	if err != nil {
		return nil, err
	}
	s.lineage = f.engine.lineage
	id, err := f.engine.start(tx, f.def, s)
	return f.handle(id, f.engine.shortcut(id), err)
}

func (f *Flow[In, Out]) handle(id string, first *shortcut, err error) (*Run[Out], error) {
	if err == nil && id == "" {
		err = ErrDropped
	}
	if err != nil {
		return nil, fmt.Errorf("start flow %q: %w", f.def.name, err)
	}
	return &Run[Out]{ID: id, engine: f.engine, first: first}, nil
}

func (f *Flow[In, Out]) prepare(in In) (start, error) {
	input, err := encode("the input", in)
	s := start{input: input}
	if err == nil {
		err = f.describe(&s, in)
	}
	if err != nil {
		return s, fmt.Errorf("start flow %q: %w", f.def.name, err)
	}
	return s, nil
}

func (f *Flow[In, Out]) prepareEncoded(input json.RawMessage, key string) (start, error) {
	s := start{input: input, key: key}
	err := guard(func() error {
		in, err := decode[In]("the input", input)
		if err != nil {
			return err
		}
		return f.describe(&s, in)
	})
	return s, NoRetry(err)
}

// describe gives a start its key and priority.
func (f *Flow[In, Out]) describe(s *start, in In) error {
	if f.key != nil {
		s.key = f.key(in)
	}
	if f.order != nil {
		s.priority = f.order(in)
	}
	return checkKey(s.key)
}

// start writes a start. It returns its run's id, or "" if the start is dropped.
func (e *Engine) start(tx *store.Tx, d *definition, s start) (string, error) {
	r, err := e.newRecord(tx, d, s)
	gathers := d.debounce > 0 || d.batchSize > 0
	if err == nil && gathers {
		r, err = e.gathering(tx, r)
	}
	if err != nil {
		return "", err
	}
	if r.stored == nil {
		if id, err := e.joined(tx, &r); id != "" || err != nil {
			return id, err
		}
		if d.rules.Drop {
			if opens, err := r.opens(tx, stagePace); err != nil || opens > now() {
				return "", err
			}
			r.Paced = now()
		}
	}
	if gathers {
		return r.id, e.gather(tx, d, r, s)
	}
	return r.id, e.advance(tx, r, stageKey)
}

func (e *Engine) newRecord(tx *store.Tx, d *definition, s start) (record, error) {
	sequence, err := e.next(tx)
	r := record{
		id: newID(sequence), Flow: d.name, Key: s.key, Input: s.input,
		Event: s.event, Lineage: s.lineage, Rules: d.rules, Created: now(),
	}
	r.Rules.Priority = s.priority
	return r, err
}

// joined returns the id of the run that r would join, or "".
func (e *Engine) joined(tx *store.Tx, r *record) (id string, err error) {
	for found := 1; r.Rules.Join && id == "" && found > 0 && err == nil; {
		found, err = e.visit(tx, byKey, underWay(r.Flow, r.Key), 1, func(other record) error {
			id = other.id
			return nil
		})
	}
	return id, err
}

// underWay is the span of byKey with the queued, working and sleeping runs of a key.
func underWay(flow, key string) store.Span {
	return store.Span{From: shelf(key, flow, Queued), To: shelf(key, flow, Stopping)}
}

// UnderWay reports whether a run of this key is queued, working or sleeping. It
// works in View and in Update, and reads one index entry.
func (f *Flow[In, Out]) UnderWay(tx *store.Tx, key string) (bool, error) {
	entries, err := take(tx, byKey.Index, underWay(f.def.name, key), 1)
	return len(entries) > 0, err
}
