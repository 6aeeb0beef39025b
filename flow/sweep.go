package flow

import (
	"time"

	"github.com/pager/pager/records/store"
)

// timerOfEnded returns the timer of an ended run, which is usually when to delete it. PerMinute
// counts stored runs, so a run is kept for at least the minute in which it counts.
func (e *Engine) timerOfEnded(r *runRecord) timestamp {
	if r.HoldsKey {
		return now().add(e.config.Grace)
	}
	return max(r.Ended.add(e.config.KeepRuns), r.RateCountedAt.add(time.Minute))
}

// deleteExpiredRun deletes a run with all its rows, unless its parent may still await it.
func (e *Engine) deleteExpiredRun(tx *store.Tx, r runRecord) error {
	neededUntil, err := e.neededByParent(tx, &r)
	if err != nil {
		return err
	}
	if neededUntil > now() {
		r.WakeAt = neededUntil
		return e.saveRun(tx, &r)
	}
	if err := e.countChange(tx, r.Flow, &r, nil); err != nil {
		return err
	}
	if err := runs.Delete(tx, r.id); err != nil {
		return err
	}
	if err := deleteRowsOfRun(tx, steps, r.id); err != nil {
		return err
	}
	if err := deleteRowsOfRun(tx, inputs, r.id); err != nil {
		return err
	}
	return deleteRowsOfRun(tx, receipts, r.id)
}

// neededByParent returns a time up to which a run's parent may need it, or 0.
func (e *Engine) neededByParent(tx *store.Tx, r *runRecord) (timestamp, error) {
	if r.Parent == "" {
		return 0, nil
	}
	parent, err := readRun(tx, r.Parent)
	switch {
	case isGone(err), parent.State == Succeeded:
		return 0, nil
	case parent.State.Ended(): // it can still be retried or resumed
		return parent.Ended.add(e.config.KeepRuns), nil
	}
	return now().add(max(e.config.KeepRuns, time.Minute)), err
}

// sweepOnce deletes some of the old events and ids, and returns when to call it again.
func (e *Engine) sweepOnce() (next timestamp, err error) {
	var moreEvents, moreIDs bool
	err = e.db.Update(func(tx *store.Tx) (err error) {
		clear(e.busyQueues) // some of them are no longer busy
		if moreEvents, err = e.expireEvents(tx); err != nil {
			return err
		}
		moreIDs, err = e.expireIDs(tx)
		return err
	})
	if err != nil || moreEvents || moreIDs {
		return now(), err
	}
	interval := min(time.Hour, e.config.KeepEvents, e.config.KeepRuns)
	return now().add(max(interval, time.Second)), nil
}

// expireEvents deletes up to maxRowsPerTx events that are older than KeepEvents, and that no
// run can still wait for.
func (e *Engine) expireEvents(tx *store.Tx) (more bool, err error) {
	entries, err := scanIndex(tx, eventsByAge, through(now().add(-e.config.KeepEvents)), maxRowsPerTx)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	neededAfter, err := oldestUnfinishedRun(tx)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if store.KeyInt(entry.Sort) > neededAfter {
			return false, nil
		}
		if err := events.Delete(tx, entry.Key); err != nil {
			return false, err
		}
		// Delete leaves the index entry behind if the row was damaged or missing.
		if err := eventsByAge.Drop(tx, entry); err != nil {
			return false, err
		}
	}
	return len(entries) == maxRowsPerTx, nil
}

// oldestUnfinishedRun returns the sequence number of the oldest run that has not succeeded.
// That includes failed and stopped runs, because they can be made to continue.
func oldestUnfinishedRun(tx *store.Tx) (int64, error) {
	firsts, err := firstOfEachStatus(tx, runsByStatus, "")
	oldest := int64(never)
	for _, entry := range firsts {
		if statusOf(entry.Sort) != Succeeded {
			oldest = min(oldest, sequenceOf(entry.Key))
		}
	}
	return oldest, err
}
