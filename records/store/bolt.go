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
	db       *bolt.DB
	path     string
	pageSize int
	unsure   error // of the failed commit that may have reached the disk all the same
}

func (b *boltBackend) Read() (Snapshot, error) { return b.begin(false) }

func (b *boltBackend) Write() (Transaction, error) {
	if b.unsure != nil {
		return nil, b.unsure
	}
	return b.begin(true)
}

func (b *boltBackend) Close() error {
	var err error
	if b.unsure != nil {
		err = rewriteMetaPages(b.path, b.pageSize)
	}
	return errors.Join(err, b.db.Close())
}

// rewriteMetaPages makes durable the commit whose last sync failed. The system may
// go on showing a page that it failed to write, and does not try it again. Whoever
// opened the file next would then build on a commit that a power cut could undo.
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
	} else if err != nil {
		return nil, err
	}
	return &boltTx{b, tx}, nil
}

type boltTx struct {
	backend *boltBackend
	tx      *bolt.Tx
}

// boltKey adds a byte in front, since bbolt has no empty key.
func boltKey(key string) []byte { return append(append(make([]byte, 0, 1+len(key)), '.'), key...) }

// storedKey is boltKey for any space. The format's key has no byte in front.
func storedKey(space, key string) []byte {
	if space == FormatSpace {
		return []byte(key)
	}
	return boltKey(key)
}

// own copies a value out of the map. The copy is never nil.
func own(value []byte) []byte { return append([]byte{}, value...) }

func (t *boltTx) Release() { _ = t.tx.Rollback() } // fails only after Commit

func (t *boltTx) Get(space, key string) (value []byte, err error) {
	defer catchDamage(&err, watchFaults())
	if bucket := t.tx.Bucket([]byte(space)); bucket != nil {
		if value := bucket.Get(storedKey(space, key)); value != nil {
			return own(value), nil
		}
	}
	return nil, ErrNotFound
}

func (t *boltTx) Scan(space string, span Span) Cursor {
	var cursor *bolt.Cursor
	return func() (key string, value []byte, err error) {
		defer catchDamage(&err, watchFaults())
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
		if key = string(k[1:]); !span.contains(key) {
			return "", nil, ErrNotFound
		}
		return key, own(value), nil
	}
}

func (t *boltTx) Spaces() (spaces []string, err error) {
	defer catchDamage(&err, watchFaults())
	err = t.tx.ForEach(func(name []byte, _ *bolt.Bucket) error {
		if string(name) != FormatSpace {
			spaces = append(spaces, string(name))
		}
		return nil
	})
	return spaces, err
}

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
	err := t.commit(writes)
	if err != nil && t.backend.shows(id) {
		t.backend.unsure = fmt.Errorf("%w: %w", ErrMustReopen, err)
		return t.backend.unsure
	}
	return err
}

func (t *boltTx) commit(writes []Write) (err error) {
	defer catchDamage(&err, watchFaults())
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
	// A page split in half stays half empty if keys only ever come at the end.
	if last, _ := bucket.Cursor().Last(); bytes.Compare(last, boltKey(writes[len(writes)-1].Key)) <= 0 {
		bucket.FillPercent = 0.9
	}
	for _, w := range writes {
		if w.Value == nil {
			err = bucket.Delete(storedKey(space, w.Key))
		} else {
			err = bucket.Put(storedKey(space, w.Key), w.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// shows reports whether readers may see a transaction, as they do when only its
// last sync failed.
func (b *boltBackend) shows(id int) bool {
	tx, err := b.db.Begin(false)
	if err != nil {
		return true
	}
	shown := tx.ID() >= id
	return tx.Rollback() != nil || shown
}

// bbolt meets a damaged page with a panic, or with a fault in its map of the file.
// Deferring catchDamage(&err, watchFaults()) turns both into an error.
func watchFaults() (before bool) { return debug.SetPanicOnFault(true) }

func catchDamage(err *error, before bool) {
	debug.SetPanicOnFault(before)
	if v := recover(); v != nil {
		*err = fmt.Errorf("%w: %v", ErrUnreadable, v)
	}
}
