package show

import (
	"errors"
	"fmt"
	"sync"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// errCannotRecord holds back all work in the chats while the store cannot write.
var errCannotRecord = errors.New("nothing is sent while the store cannot record it")

// unrecorded holds the writes that note what Telegram already shows, and that the
// store has refused. Nothing more is sent while there are any, so they stay few.
type unrecorded struct {
	mu     sync.Mutex
	writes []func(*store.Tx) error
}

// record stores what a call to Telegram has done. If the store fails, the write is
// kept and tried again: making the call again would show the message twice.
// So write must be safe to repeat.
func (s *Reconciler) record(write func(*store.Tx) error) error {
	storeFailed, err := s.tryWrite(write)
	if !storeFailed {
		return err
	}
	s.unrecorded.mu.Lock()
	defer s.unrecorded.mu.Unlock()
	s.unrecorded.writes = append(s.unrecorded.writes, write)
	return fmt.Errorf("%w: %w", errCannotRecord, err)
}

// amend is [Reconciler.record] for a change to one item's record.
func (s *Reconciler) amend(id item.ID, change func(*records.Record)) error {
	return s.record(func(tx *store.Tx) error { return s.Records.Modify(tx, id, records.NoRender, change) })
}

// tryWrite tells a failure of the store, which may pass, from one of the write itself.
func (s *Reconciler) tryWrite(write func(*store.Tx) error) (storeFailed bool, err error) {
	writeFailed := false
	err = s.Records.Update(func(tx *store.Tx) error {
		writeFailed = true // it stays so after a panic
		if err := write(tx); err != nil {
			return err
		}
		writeFailed = false
		return nil
	})
	return err != nil && !writeFailed, err
}

// recordAgain tries the writes that were kept, in order.
func (s *Reconciler) recordAgain() error {
	s.unrecorded.mu.Lock()
	defer s.unrecorded.mu.Unlock()
	for len(s.unrecorded.writes) > 0 {
		storeFailed, err := s.tryWrite(s.unrecorded.writes[0])
		if storeFailed {
			return fmt.Errorf("%w: %w", errCannotRecord, err)
		}
		if err != nil {
			s.Log.Error("A message in the chat could not be recorded", "error", err)
		}
		s.unrecorded.writes = s.unrecorded.writes[1:]
	}
	return nil
}

// canRecord returns nil if all that the chats show is recorded, and more can be.
func (s *Reconciler) canRecord() error {
	if err := s.Records.CheckWritable(); err != nil {
		return fmt.Errorf("%w: %w", errCannotRecord, err)
	}
	return s.recordAgain()
}
