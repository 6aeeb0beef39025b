package flow

import (
	"errors"
	"fmt"

	"github.com/pager/pager/records/store"
)

var errRunMissing = errors.New("the run's record is damaged: it is no longer under its id")

// isDamaged reports whether err means that stored data is corrupt, so that trying
// again would not help.
func isDamaged(err error) bool {
	_, ok := errors.AsType[*store.DamagedError](err)
	return ok || errors.Is(err, errRunMissing)
}

// isGone reports whether err means that a record does not exist, or is too damaged to use.
func isGone(err error) bool {
	return errors.Is(err, store.ErrNotFound) || errors.Is(err, ErrNotFound) || isDamaged(err)
}

// checkRunIsKept returns ErrNotFound unless the table has a run, which may be damaged.
func checkRunIsKept(tx *store.Tx, id string) error {
	if _, err := readRun(tx, id); !isDamaged(err) {
		return err
	}
	return nil
}

// readRun reads a run from the table. It works in View and in Update.
func readRun(tx *store.Tx, id string) (runRecord, error) {
	r, err := runs.Get(tx, id)
	if errors.Is(err, store.ErrNotFound) {
		return r, fmt.Errorf("%w: %.40q", ErrNotFound, id)
	}
	r.id = id
	r.stored = new(r)
	return r, err
}

// viewRun is readRun in a transaction of its own.
func (e *Engine) viewRun(id string) (r runRecord, err error) {
	err = e.db.View(func(tx *store.Tx) error {
		r, err = readRun(tx, id)
		return err
	})
	return r, err
}

// loadRun returns a run that is known to exist, for example from an index entry. Call
// it inside Update. A working run comes from memory. If the run's record is damaged
// or missing, loadRun first replaces it with that of a failed run.
func (e *Engine) loadRun(tx *store.Tx, id string) (runRecord, error) {
	if p := e.passes[id]; p != nil {
		return p.latest, nil
	}
	r, err := readRun(tx, id)
	// If the id is malformed, then the damage is in the index entry and there is no run.
	if errors.Is(err, ErrNotFound) && sequenceOf(id) != 0 {
		err = errRunMissing
	}
	if !isDamaged(err) {
		return r, err
	}
	if err := e.replaceDamagedRun(tx, id, err); err != nil {
		return r, err
	}
	return readRun(tx, id)
}

// saveRun writes a run. Through the indexes, that also sets its timer and its place
// in a queue.
func (e *Engine) saveRun(tx *store.Tx, r *runRecord) error {
	if err := e.countChange(tx, r.Flow, r.stored, r); err != nil {
		return err
	}
	if err := saveWaits(tx, r); err != nil {
		return err
	}
	e.updateBusyQueues(tx, r)
	saved := *r
	saved.stored = nil
	if err := runs.Replace(tx, r.id, r.stored, saved); err != nil {
		return err
	}
	r.stored = &saved
	if p := e.passes[r.id]; p != nil {
		setInTx(tx, &p.latest, *r)
	}
	e.timerLoop.wakeBy(tx, r.due())
	return nil
}

// forEachRun reads up to limit entries from a span of an index, calls fn for the run
// of each, and returns the number of entries.
//
// An entry may no longer match its run, because an earlier call of fn moved the run
// or because the entry is damaged. Such an entry is dropped and fn is not called.
func (e *Engine) forEachRun(tx *store.Tx, ix runIndex, span store.Span, limit int, fn func(runRecord) error) (int, error) {
	entries, err := scanIndex(tx, ix.index, span, limit)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		r, err := e.loadRun(tx, entry.Key)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return 0, err
		}
		if err == nil && ix.matches(entry, r) {
			err = fn(r)
		} else {
			err = ix.index.Drop(tx, entry)
		}
		if err != nil {
			return 0, err
		}
	}
	return len(entries), nil
}

// replaceDamagedRun stores a failed run in place of one whose record cannot be read.
// The index entries still tell the run's flow and key, and the queues that it held up.
func (e *Engine) replaceDamagedRun(tx *store.Tx, id string, cause error) error {
	sortKeys, err := runs.Unindex(tx, id)
	if err != nil {
		return err
	}
	r := runRecord{
		id:      id,
		Created: timestamp(sequenceOf(id)),
		State:   Failed,
		Awaited: true, // unknown, so look for a run that waits for this one
	}
	_, r.Flow = keyAndFlowOf(sortKeys[runsByStatus.index])
	r.Key, _ = keyAndFlowOf(sortKeys[runsByKey.index])
	// Have the counts taken again, now that the indexes no longer list the run.
	clear(e.busyQueues)
	setEntryInTx(tx, e.tallies, r.Flow, nil)
	if err := tallies.Delete(tx, r.Flow); err != nil {
		return err
	}

	if statusOf(sortKeys[runsByStatus.index]).Ended() {
		// The run had already ended, so it must not emit an end event now.
		r.Failure = failureOf(cause)
		r.Ended = now()
		r.WakeAt = e.timerOfEnded(&r)
		err = e.saveRun(tx, &r)
	} else {
		err = e.failRun(tx, r, cause)
	}
	if err != nil {
		return err
	}

	for _, ix := range []*store.Index[runRecord]{runsByQueue.index, perKeyHolders, turnHolders} {
		queue, _ := cutLengthPrefixed(sortKeys[ix])
		if queue == "" {
			continue
		}
		if err := e.drainQueue(tx, lengthPrefixed(queue)); err != nil {
			return err
		}
	}
	return nil
}
