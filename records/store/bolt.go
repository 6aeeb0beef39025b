package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// boltBackend keeps each space in a bucket.
type boltBackend struct {
	db        *bolt.DB
	path      string
	pageSize  int
	reopenErr error // set after a commit that failed but may have reached the disk
}

func (b *boltBackend) Read() (Snapshot, error) { return b.begin(false) }

func (b *boltBackend) Write() (Transaction, error) {
	if b.reopenErr != nil {
		return nil, b.reopenErr
	}
	return b.begin(true)
}

func (b *boltBackend) Close() error {
	var err error
	if b.reopenErr != nil {
		err = rewriteMetaPages(b.path, b.pageSize)
	}
	return errors.Join(err, b.db.Close())
}

// rewriteMetaPages writes bbolt's two meta pages again, to make durable a commit whose
// last sync failed. After a failed sync, the operating system may keep the new page in its
// cache and never try to write it again. The next process to open the file would then
// build on a commit that a power cut could undo.
func rewriteMetaPages(path string, pageSize int) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	pages := make([]byte, 2*pageSize)
	if _, err := file.ReadAt(pages, 0); err != nil {
		return err
	}
	if _, err := file.WriteAt(pages, 0); err != nil {
		return err
	}
	return file.Sync()
}

func (b *boltBackend) begin(writable bool) (Transaction, error) {
	tx, err := b.db.Begin(writable)
	if errors.Is(err, bolterrors.ErrDatabaseNotOpen) {
		return nil, ErrClosed
	}
	if err != nil {
		return nil, err
	}
	return &boltTx{backend: b, tx: tx}, nil
}

type boltTx struct {
	backend *boltBackend
	tx      *bolt.Tx
}

// boltKey puts one byte in front of a key, because bbolt does not allow an empty key.
func boltKey(key string) []byte {
	b := make([]byte, 0, 1+len(key))
	b = append(b, '.')
	return append(b, key...)
}

// boltKeyIn is boltKey, except that the key in FormatSpace is stored unchanged.
func boltKeyIn(space, key string) []byte {
	if space == FormatSpace {
		return []byte(key)
	}
	return boltKey(key)
}

// copyValue copies a value out of bbolt's memory map. The copy is never nil.
func copyValue(value []byte) []byte { return append([]byte{}, value...) }

func (t *boltTx) Release() { _ = t.tx.Rollback() } // fails only if Commit has already ended tx

func (t *boltTx) Get(space, key string) (value []byte, err error) {
	defer recoverDamage(&err, panicOnFault())
	if bucket := t.tx.Bucket([]byte(space)); bucket != nil {
		if value := bucket.Get(boltKeyIn(space, key)); value != nil {
			return copyValue(value), nil
		}
	}
	return nil, ErrNotFound
}

func (t *boltTx) Scan(space string, span Span) Cursor {
	var cursor *bolt.Cursor
	return func() (key string, value []byte, err error) {
		defer recoverDamage(&err, panicOnFault())
		var k []byte
		switch {
		case cursor == nil:
			if bucket := t.tx.Bucket([]byte(space)); bucket != nil {
				cursor = bucket.Cursor()
				k, value = seek(cursor, span)
			}
		case span.Reverse:
			k, value = cursor.Prev()
		default:
			k, value = cursor.Next()
		}
		if k == nil {
			return "", nil, ErrNotFound
		}
		key = string(k[1:])
		if !span.contains(key) {
			return "", nil, ErrNotFound
		}
		return key, copyValue(value), nil
	}
}

func (t *boltTx) Spaces() (spaces []string, err error) {
	defer recoverDamage(&err, panicOnFault())
	err = t.tx.ForEach(func(name []byte, _ *bolt.Bucket) error {
		if string(name) != FormatSpace {
			spaces = append(spaces, string(name))
		}
		return nil
	})
	return spaces, err
}

// seek moves a cursor to the first key in the span's direction.
func seek(cursor *bolt.Cursor, span Span) (key, value []byte) {
	if !span.Reverse {
		return cursor.Seek(boltKey(span.From))
	}
	if span.To != "" {
		if key, _ := cursor.Seek(boltKey(span.To)); key != nil {
			return cursor.Prev()
		}
	}
	return cursor.Last()
}

func (t *boltTx) Commit(writes []Write) error {
	id := t.tx.ID()
	err := t.applyAndCommit(writes)
	if err != nil && t.backend.mayBeVisible(id) {
		t.backend.reopenErr = fmt.Errorf("%w: %w", ErrMustReopen, err)
		return t.backend.reopenErr
	}
	return err
}

// applyAndCommit applies the writes one space at a time, and commits them.
func (t *boltTx) applyAndCommit(writes []Write) (err error) {
	defer recoverDamage(&err, panicOnFault())
	for len(writes) > 0 {
		n := 1
		for n < len(writes) && writes[n].Space == writes[0].Space {
			n++
		}
		if err := t.apply(writes[0].Space, writes[:n]); err != nil {
			return err
		}
		writes = writes[n:]
	}
	return t.tx.Commit()
}

func (t *boltTx) apply(space string, writes []Write) error {
	bucket, err := t.tx.CreateBucketIfNotExists([]byte(space))
	if err != nil {
		return err
	}
	// By default bbolt splits a full page in half. If keys are only ever appended, each
	// page would then stay half empty.
	lastStored, _ := bucket.Cursor().Last()
	lastWritten := boltKey(writes[len(writes)-1].Key)
	if bytes.Compare(lastStored, lastWritten) <= 0 {
		bucket.FillPercent = 0.9
	}
	for _, w := range writes {
		if w.Value == nil {
			err = bucket.Delete(boltKeyIn(space, w.Key))
		} else {
			err = bucket.Put(boltKeyIn(space, w.Key), w.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mayBeVisible reports whether readers may see the transaction with the given id. They
// do see a failed commit if only its last sync failed. When in doubt, it returns true.
func (b *boltBackend) mayBeVisible(txID int) bool {
	tx, err := b.db.Begin(false)
	if err != nil {
		return true
	}
	visible := tx.ID() >= txID
	if err := tx.Rollback(); err != nil {
		return true
	}
	return visible
}

// panicOnFault makes a memory fault on this goroutine a panic, and returns the previous
// setting for recoverDamage.
func panicOnFault() (previous bool) { return debug.SetPanicOnFault(true) }

// recoverDamage returns damage to the file as ErrUnreadable. On a damaged page, bbolt
// either panics or causes a fault in its memory map. To catch both, write:
//
//	defer recoverDamage(&err, panicOnFault())
func recoverDamage(err *error, previous bool) {
	debug.SetPanicOnFault(previous)
	if v := recover(); v != nil {
		*err = fmt.Errorf("%w: %v", ErrUnreadable, v)
	}
}
