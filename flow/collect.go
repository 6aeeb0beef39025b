package flow

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/pager/pager/records/store"
)

// A flow with Debounce or a Batch collects several starts of one key into one run.
// While it collects, that run waits at stageCollect.

func (d *definition) collectsStarts() bool { return d.debounce > 0 || d.batchSize > 0 }

// collectingRun returns the run that is collecting the starts of a new run's key. If
// there is none, it returns the new run.
func (e *Engine) collectingRun(tx *store.Tx, d *definition, newRun runRecord) (runRecord, error) {
	found := newRun
	_, err := e.forEachRun(tx, runsByQueue, store.Prefix(newRun.queueKey(stageCollect)), 1, func(r runRecord) error {
		found = r
		return nil
	})
	if err != nil || found.stored != nil || !d.rules.Join {
		return found, err
	}
	// With Join, a run takes new inputs until it begins to work.
	queued := store.Prefix(statusPrefix(newRun.Key, newRun.Flow, Queued))
	waiting, err := e.findRun(tx, queued, func(r *runRecord) bool { return r.Started == 0 })
	if waiting.stored != nil {
		return waiting, nil
	}
	return newRun, err
}

// collect adds a start to the run that collectingRun returned.
func (e *Engine) collect(tx *store.Tx, d *definition, r runRecord, req startRequest) error {
	if d.debounce > 0 {
		r.Input = req.input
		r.Event = req.event
		r.Tick = req.tick
		r.Lineage = req.origin.lineage
		if r.Stage > stagePerKey { // it is no longer waiting for its predecessor
			return e.saveRun(tx, &r)
		}
		r.Rules.Priority = req.priority
		closeAt := now().add(d.debounce)
		if d.maxDebounce > 0 {
			closeAt = min(closeAt, r.Created.add(d.maxDebounce))
		}
		return e.enqueue(tx, &r, stageCollect, closeAt)
	}

	// Until a batch closes, each input is a row of its own, so that adding one does
	// not rewrite the others.
	if err := inputs.Put(tx, r.id+store.IntKey(int64(r.BatchCount)), req.input); err != nil {
		return err
	}
	r.Input = nil
	r.Rules.Priority = max(r.Rules.Priority, req.priority)
	r.BatchCount++
	r.BatchBytes += len(req.input)
	switch {
	case r.BatchCount >= d.batchSize || r.BatchBytes >= MaxValue:
		return e.finishCollecting(tx, r)
	case r.BatchCount == 1:
		return e.enqueue(tx, &r, stageCollect, now().add(d.batchAge))
	}
	return e.saveRun(tx, &r)
}

// finishCollecting moves a run on to the next stage, with the starts that it has.
func (e *Engine) finishCollecting(tx *store.Tx, r runRecord) error {
	if err := e.closeBatch(tx, &r); err != nil {
		return err
	}
	return e.advance(tx, r, stagePerKey)
}

// closeBatch moves the inputs of a batch from flow.inputs into r.Input, as a JSON
// array. It does nothing if r is not collecting a batch. The caller saves r.
func (e *Engine) closeBatch(tx *store.Tx, r *runRecord) error {
	if r.BatchCount == 0 {
		return nil
	}
	var elements [][]byte
	for row, err := range inputs.Range(tx, store.Prefix(r.id)) {
		if isDamaged(err) {
			e.log.Error("a batch goes on without a damaged input", "flow", r.Flow, "run", r.id, "error", err)
			continue
		}
		if err != nil {
			return err
		}
		elements = append(elements, row.Value)
	}
	r.Input = jsonArray(elements...)
	r.BatchCount = 0
	r.BatchBytes = 0
	return deleteRowsOfRun(tx, inputs, r.id)
}

func jsonArray(elements ...[]byte) json.RawMessage {
	return slices.Concat([]byte("["), bytes.Join(elements, []byte(",")), []byte("]"))
}
