package store

import (
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	lockWait = time.Second

	// pageSize is twice the usual, for shallower trees and so fewer writes a commit.
	pageSize = 8 << 10
)

// ErrUnreadable is returned for a file that is damaged, cut short or not a store.
var ErrUnreadable = errors.New("the file is damaged or is not a database of this program")

// OpenFile returns the backend that Open uses, for a caller that wants to wrap it.
func OpenFile(path string) (Backend, error) {
	db, err := openBolt(path)
	if isLocked(err) {
		err = ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return &boltBackend{db: db, path: path, pageSize: db.Info().PageSize}, nil
}

func isLocked(err error) bool { return errors.Is(err, bolterrors.ErrTimeout) }

func openBolt(path string) (*bolt.DB, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, err
		}
	}
	if err := examine(path); err != nil {
		return nil, err
	}
	return bolt.Open(path, 0o600, &bolt.Options{
		Timeout:         lockWait,
		InitialMmapSize: initialMapSize(),
		NoStatistics:    true,
	})
}

// initialMapSize is large because growing the map waits for all readers.
func initialMapSize() int {
	switch {
	case runtime.GOOS == "windows": // there the file is as large as its map
		return 0
	case bits.UintSize == 32:
		return 64 << 20
	}
	return 1 << 30
}

// create makes the file under another name first, so that a power cut cannot
// leave half of one. Linking, unlike renaming, cannot replace a rival's file.
func create(path string) error {
	temp, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := errors.Join(temp.Close(), initialize(temp.Name())); err != nil {
		return err
	}
	if err := os.Link(temp.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		// Some file systems have no links.
		if err := os.Rename(temp.Name(), path); err != nil {
			return err
		}
	}
	return syncDir(filepath.Dir(path))
}

func initialize(path string) error {
	db, err := bolt.Open(path, 0o600, &bolt.Options{PageSize: pageSize})
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		meta, err := tx.CreateBucket([]byte(FormatSpace))
		if err != nil {
			return err
		}
		return meta.Put([]byte(FormatKey), []byte(strconv.Itoa(FirstFormat)))
	})
	return errors.Join(err, db.Close())
}

// examine opens the file read-only, since bbolt would write to one that is empty
// or belongs to another program.
func examine(path string) (err error) {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return fmt.Errorf("%w: it is empty or not a regular file", ErrUnreadable)
	}
	defer catchDamage(&err, watchFaults())
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, PreLoadFreelist: true, Timeout: lockWait})
	if _, system := errors.AsType[*fs.PathError](err); system || isLocked(err) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) error { return errors.Join(checkLength(tx), checkFormat(tx)) })
}

func checkLength(tx *bolt.Tx) error {
	info, err := os.Stat(tx.DB().Path()) // again, now that no writer can be growing it
	if err == nil && info.Size() < tx.Size() {
		return fmt.Errorf("%w: it is cut short, to %d of %d bytes", ErrUnreadable, info.Size(), tx.Size())
	}
	return err
}

func checkFormat(tx *bolt.Tx) error {
	var version string
	if meta := tx.Bucket([]byte(FormatSpace)); meta != nil {
		version = string(meta.Get([]byte(FormatKey)))
	}
	format, err := strconv.Atoi(version)
	if err != nil {
		return fmt.Errorf("%w: it has no format version", ErrUnreadable)
	}
	return CheckFormat(format)
}
