package flow

import (
	"time"

	"github.com/pager/pager/records/store"
)

// sweepOnce deletes some of the old events and ids, and returns when to call it again.
func (e *Engine) sweepOnce() (next timestamp, err error) {
	var moreEvents, moreIDs bool
	err = e.db.Update(func(tx *store.Tx) (err error) {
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
