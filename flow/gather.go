package flow

import (
	"bytes"
	"encoding/json"

	"github.com/pager/pager/records/store"
)

// gathering returns the run that is collecting the starts of r's key, or r itself.
func (e *Engine) gathering(tx *store.Tx, r record) (record, error) {
	_, err := e.visit(tx, lines, store.Prefix(r.line(stageGather)), 1, func(open record) error {
		r = open
		return nil
	})
	return r, err
}

// gather adds a start to a run that is collecting them, or is about to.
func (e *Engine) gather(tx *store.Tx, d *definition, r record, s start) error {
	if d.debounce > 0 {
		r.Input, r.Event, r.Lineage, r.Rules.Priority = s.input, s.event, s.lineage, s.priority
		return e.enqueue(tx, &r, stageGather, now().add(d.debounce))
	}
	// A batch's inputs are rows of their own until it closes, so that adding one
	// does not rewrite the others.
	if err := inputs.Put(tx, r.id+store.IntKey(int64(r.Gathered)), s.input); err != nil {
		return err
	}
	r.Input, r.Rules.Priority = nil, max(r.Rules.Priority, s.priority)
	r.Gathered++
	r.Bytes += len(s.input)
	switch {
	case r.Gathered >= d.batchSize || r.Bytes >= MaxValue:
		return e.release(tx, r)
	case r.Gathered == 1:
		return e.enqueue(tx, &r, stageGather, now().add(d.batchAge))
	}
	return e.save(tx, &r)
}

// release sends a run on with the starts that it has collected.
func (e *Engine) release(tx *store.Tx, r record) error {
	if err := e.closeBatch(tx, &r); err != nil {
		return err
	}
	return e.advance(tx, r, stageKey)
}

// closeBatch makes the inputs of an open batch, if r is one, into r's input.
func (e *Engine) closeBatch(tx *store.Tx, r *record) error {
	if r.Gathered == 0 {
		return nil
	}
	var all [][]byte
	for row, err := range inputs.Range(tx, store.Prefix(r.id)) {
		switch {
		case damaged(err):
			e.log.Error("a batch goes on without a damaged input", "flow", r.Flow, "run", r.id, "error", err)
		case err != nil:
			return err
		default:
			all = append(all, row.Value)
		}
	}
	r.Input = json.RawMessage("[" + string(bytes.Join(all, []byte(","))) + "]")
	r.Gathered, r.Bytes = 0, 0
	return deleteOf(tx, inputs, r.id)
}
