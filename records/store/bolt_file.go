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
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	// lockTimeout is how long Open waits for another process to release the file.
	lockTimeout = time.Second

	// pageSize is twice the usual size. The trees are then shallower, so each commit
	// writes fewer pages.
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
		if err := createFile(path); err != nil {
			return nil, err
		}
	}
	if err := checkFile(path); err != nil {
		return nil, err
	}
	return bolt.Open(path, 0o600, &bolt.Options{
		Timeout:         lockTimeout,
		InitialMmapSize: initialMapSize(),
		NoStatistics:    true,
	})
}

// initialMapSize returns the size of bbolt's memory map. It is large, because growing
// the map has to wait for all readers.
func initialMapSize() int {
	switch {
	case runtime.GOOS == "windows": // Windows would make the file as large as the map
		return 0
	case bits.UintSize == 32:
		return 64 << 20
	}
	return 1 << 30
}

// createFile creates an empty database. It writes a temporary file first, so that a power
// cut cannot leave half a database. It then links that file to path, because a rename
// could replace a database that another process has just created.
func createFile(path string) error {
	temp, err := createTempNextTo(path)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := temp.Close(); err != nil {
		return err
	}
	if err := initFile(temp.Name()); err != nil {
		return err
	}
	err = os.Link(temp.Name(), path)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		// Some file systems have no links.
		if err := os.Rename(temp.Name(), path); err != nil {
			return err
		}
	}
	return syncDir(filepath.Dir(path))
}

// initFile turns an empty file into a database with FirstFormat.
func initFile(path string) error {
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

// checkFile returns an error unless the file is a database that this program can read. It
// opens the file read-only, because bbolt would write to a file that is empty or that
// belongs to another program.
func checkFile(path string) (err error) {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return fmt.Errorf("%w: it is empty or not a regular file", ErrUnreadable)
	}
	// bbolt releases a read-only lock only by closing the file. A child process that is forked
	// meanwhile would keep the lock until it execs, and the store would seem to be in use.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	defer recoverDamage(&err, panicOnFault())
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, PreLoadFreelist: true, Timeout: lockTimeout})
	_, isOSError := errors.AsType[*fs.PathError](err)
	if isOSError || isLocked(err) {
		return err
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) error { return errors.Join(checkLength(tx), checkFormat(tx)) })
}

func checkLength(tx *bolt.Tx) error {
	// Read the size only now, when the lock keeps any writer from growing the file.
	info, err := os.Stat(tx.DB().Path())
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
