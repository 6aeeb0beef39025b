package show

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// This file stores what Telegram shows. If the store fails, the write is tried again and
// the call to Telegram is not, since that would show the message twice.

// unrecordedWrites holds the writes that the store has refused. Nothing more is sent
// while there are any, so they stay few.
type unrecordedWrites struct {
	mu     sync.Mutex
	writes []func(*store.Tx) error
}

// recordRendered ends a render. It applies change to the stored record, and clears its
// pending mark. The item stays pending if it has changed meanwhile, or needs a cleanup.
func (rd *render) recordRendered(change func(*records.Record)) error {
	_, misnamed, topicErr := rd.misnamedTopic()
	recordErr := rd.reconciler.writeOrKeep(func(tx *store.Tx) error {
		return rd.records.MarkRendered(tx, rd.rec, rd.now, func(rec *records.Record) (needsCleanup bool) {
			change(rec)
			rec.Told = rd.rec.Told // only a render changes it
			if !rec.Card.NoticeDue.After(rd.now) {
				rec.Card.NoticeDue = time.Time{}
			}
			rec.Card.NoticeDue = earlier(rec.Card.NoticeDue, rd.noticeDue)
			return misnamed || len(rec.Card.Replaced) > 0
		})
	})
	return errors.Join(topicErr, recordErr)
}

// recordChange applies change to the stored record, without ending the render or causing another.
func (rd *render) recordChange(change func(*records.Record)) error {
	return rd.reconciler.writeOrKeep(func(tx *store.Tx) error {
		return rd.records.Modify(tx, rd.rec.ID, records.NoRender, change)
	})
}

// writeOrKeep stores what a call to Telegram has done. If the store fails, it keeps write for
// retryUnrecorded and returns errCannotRecord. So write must be safe to repeat.
func (r *Reconciler) writeOrKeep(write func(*store.Tx) error) error {
	err := r.tryWrite(write)
	if errors.Is(err, errCannotRecord) {
		r.unrecorded.mu.Lock()
		defer r.unrecorded.mu.Unlock()
		r.unrecorded.writes = append(r.unrecorded.writes, write)
	}
	return err
}

// tryWrite runs write in a transaction. A failure of the store, which may pass, is
// returned as errCannotRecord. A failure of write itself is returned as it is.
func (r *Reconciler) tryWrite(write func(*store.Tx) error) error {
	writeFailed := false
	err := r.records.Update(func(tx *store.Tx) error {
		writeFailed = true // set first, in case write panics
		if err := write(tx); err != nil {
			return err
		}
		writeFailed = false
		return nil
	})
	if err != nil && !writeFailed {
		return fmt.Errorf("%w: %w", errCannotRecord, err)
	}
	return err
}

// retryUnrecorded tries the kept writes again, in order. It returns nil once none is left.
func (r *Reconciler) retryUnrecorded() error {
	r.unrecorded.mu.Lock()
	defer r.unrecorded.mu.Unlock()
	for len(r.unrecorded.writes) > 0 {
		err := r.tryWrite(r.unrecorded.writes[0])
		if errors.Is(err, errCannotRecord) {
			return err
		}
		if err != nil {
			r.log.Error("A message in the chat could not be recorded", "error", err)
		}
		r.unrecorded.writes = r.unrecorded.writes[1:]
	}
	return nil
}

// checkCanRecord returns nil if all that the chats show is recorded, and the store can take more.
func (r *Reconciler) checkCanRecord() error {
	if err := r.records.CheckWritable(); err != nil {
		return fmt.Errorf("%w: %w", errCannotRecord, err)
	}
	return r.retryUnrecorded()
}
