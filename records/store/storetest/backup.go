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

// count adds the next number, and changes three spaces that must agree.
func count(db *store.DB) error {
	return db.Update(func(tx *store.Tx) error {
		total, err := totals.Get(tx, "")
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		return errors.Join(numbers.Put(tx, store.IntKey(total), total), totals.Put(tx, "", total+1))
	})
}

// counted returns how often count was called, and fails if the spaces disagree.
func (s suite) counted(db *store.DB) (total int64) {
	s.Helper()
	var rows, entries int64
	s.check(db.View(func(tx *store.Tx) (err error) {
		for _, err := range numbers.Range(tx, store.Span{}) {
			s.check(err)
			rows++
		}
		for _, err := range byNumber.Range(tx, store.Span{}) {
			s.check(err)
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

// A busyWriter has a commit made at each write, so some fall inside any backup.
type busyWriter struct {
	bytes.Buffer
	db *store.DB
}

func (w *busyWriter) Write(p []byte) (int, error) {
	if err := count(w.db); err != nil {
		return 0, err
	}
	return w.Buffer.Write(p)
}

func backupUnderLoadRestoresWhole(s suite) {
	const before = 500
	db := s.db()
	var (
		writers sync.WaitGroup
		acked   atomic.Int64
		over    atomic.Bool
	)
	enough := make(chan struct{})
	for range 16 {
		writers.Go(func() {
			for !over.Load() {
				s.is("Update", count(db), nil)
				if acked.Add(1) == before {
					close(enough)
				}
			}
		})
	}
	<-enough
	backup := &busyWriter{db: db}
	err := db.Backup(backup)
	over.Store(true)
	writers.Wait()
	after := s.counted(db)
	s.check(errors.Join(err, db.Close()))

	s.check(s.Restore(backup))
	if n := s.counted(s.db()); n < before || n >= after {
		s.Errorf("the backup has %d commits, want at least the %d before it, and not all %d", n, before, after)
	}
}

func restoreReplacesEverythingOrNothing(s suite) {
	var backup, again bytes.Buffer
	db := s.db()
	if empty, err := db.Empty(); !empty {
		s.Errorf("a new database is not empty: %v", err)
	}
	s.check(errors.Join(count(db), db.Backup(&backup), count(db)))
	s.is("Restore while open", s.Restore(bytes.NewReader(backup.Bytes())), store.ErrLocked)
	s.check(db.Close())

	s.is("Restore of a cut backup", s.Restore(bytes.NewReader(backup.Bytes()[:backup.Len()-1])), store.ErrBadBackup)
	db = s.db()
	if empty, _ := db.Empty(); empty || s.counted(db) != 2 {
		s.Error("a refused restore changed the database")
	}
	s.check(errors.Join(db.Close(), s.Restore(bytes.NewReader(backup.Bytes()))))
	if s.check(s.db().Backup(&again)); !bytes.Equal(again.Bytes(), backup.Bytes()) {
		s.Error("the restored database differs from its backup")
	}
}
