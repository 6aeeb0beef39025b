package storetest

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/pager/pager/records/store"
)

var (
	byNumber = store.NewIndex("number", func(n int64) (string, bool) { return store.IntKey(n), true })
	numbers  = store.NewTable("numbers", byNumber)
	totals   = store.NewTable[int64]("totals")
)

// increment adds a row and its index entry, and raises the total, in one transaction.
func increment(db *store.DB) error {
	return db.Update(func(tx *store.Tx) error {
		total, err := totals.Get(tx, "")
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		return errors.Join(numbers.Put(tx, store.IntKey(total), total), totals.Put(tx, "", total+1))
	})
}

// readTotal returns how many times increment was called. It fails the test unless the
// rows, the index and the total agree.
func (s suite) readTotal(db *store.DB) (total int64) {
	s.Helper()
	var rows, entries int64
	s.noError(db.View(func(tx *store.Tx) (err error) {
		for _, err := range numbers.Range(tx, store.Span{}) {
			s.noError(err)
			rows++
		}
		for _, err := range byNumber.Range(tx, store.Span{}) {
			s.noError(err)
			entries++
		}
		total, err = totals.Get(tx, "")
		return err
	}))
	if rows != total || entries != total {
		s.Errorf("%d rows and %d index entries for a total of %d", rows, entries, total)
	}
	return total
}

// A committingWriter makes a commit in each call of Write, so that some commits are sure
// to happen during a backup.
type committingWriter struct {
	written bytes.Buffer
	db      *store.DB
}

func (w *committingWriter) Write(p []byte) (int, error) {
	if err := increment(w.db); err != nil {
		return 0, err
	}
	return w.written.Write(p)
}

func backupUnderLoadRestoresWhole(s suite) {
	const before = 500
	db := s.openDB()
	var (
		writers sync.WaitGroup
		acked   atomic.Int64
		stop    atomic.Bool
	)
	enough := make(chan struct{})
	for range 16 {
		writers.Go(func() {
			for !stop.Load() {
				s.wantErrorIs("Update", increment(db), nil)
				if acked.Add(1) == before {
					close(enough)
				}
			}
		})
	}
	<-enough
	backup := &committingWriter{db: db}
	err := db.Backup(backup)
	stop.Store(true)
	writers.Wait()
	after := s.readTotal(db)
	s.noError(errors.Join(err, db.Close()))

	s.noError(s.place.Restore(&backup.written))
	if n := s.readTotal(s.openDB()); n < before || n >= after {
		s.Errorf("the backup has %d commits, want at least the %d before it, and not all %d", n, before, after)
	}
}

func restoreReplacesEverythingOrNothing(s suite) {
	var backup, again bytes.Buffer
	db := s.openDB()
	if empty, err := db.Empty(); !empty {
		s.Errorf("a new database is not empty: %v", err)
	}
	s.noError(errors.Join(increment(db), db.Backup(&backup), increment(db)))
	s.wantErrorIs("Restore while open", s.place.Restore(bytes.NewReader(backup.Bytes())), store.ErrLocked)
	s.noError(db.Close())

	s.wantErrorIs("Restore of a cut backup", s.place.Restore(bytes.NewReader(backup.Bytes()[:backup.Len()-1])), store.ErrBadBackup)
	db = s.openDB()
	if empty, _ := db.Empty(); empty || s.readTotal(db) != 2 {
		s.Error("a refused restore changed the database")
	}
	s.noError(errors.Join(db.Close(), s.place.Restore(bytes.NewReader(backup.Bytes()))))
	s.noError(s.openDB().Backup(&again))
	if !bytes.Equal(again.Bytes(), backup.Bytes()) {
		s.Error("the restored database differs from its backup")
	}
}
