package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// restoreShare is about how many bytes of a backup go into one commit.
const restoreShare = 4 << 20

// RestoreFile replaces the database in a file, if there is one, with a backup.
// The file is left as it is unless the whole backup is good and on disk. It
// returns ErrLocked for a file that is in use.
func RestoreFile(path string, backup io.Reader) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // or the link itself would be replaced
	}
	return replaceFile(path, func(temp *os.File) error {
		if err := initialize(temp.Name()); err != nil {
			return err
		}
		file, err := OpenFile(temp.Name())
		if err != nil {
			return err
		}
		if err := errors.Join(fill(file, backup), file.Close()); err != nil {
			return err
		}
		if err := examine(path); isLocked(err) {
			return ErrLocked
		}
		return nil
	})
}

func fill(backend Backend, backup io.Reader) error {
	var writes []Write
	size := 0
	for w, err := range ReadBackup(backup) {
		if err != nil {
			return err
		}
		writes = append(writes, w)
		if size += len(w.Space) + len(w.Key) + len(w.Value); size >= restoreShare {
			if err := commit(backend, writes); err != nil {
				return err
			}
			writes, size = nil, 0
		}
	}
	return commit(backend, writes)
}

func commit(backend Backend, writes []Write) error {
	tx, err := backend.Write()
	if err != nil {
		return err
	}
	defer tx.Release()
	return tx.Commit(writes)
}
