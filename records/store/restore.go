package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// restoreCommitBytes is about how many bytes of a backup go into one commit.
const restoreCommitBytes = 4 << 20

// RestoreFile creates or replaces the database in a file with a backup. It leaves the file
// unchanged unless the whole backup is intact and has been written to disk. It returns
// ErrLocked for a file that is in use.
func RestoreFile(path string, backup io.Reader) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // replace the file that a symbolic link points to, and not the link
	}
	return replaceFile(path, func(temp *os.File) error {
		if err := initFile(temp.Name()); err != nil {
			return err
		}
		file, err := OpenFile(temp.Name())
		if err != nil {
			return err
		}
		err = restoreInto(file, backup)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		// Only a lock matters here. The old file may well be damaged or missing.
		if err := checkFile(path); isLocked(err) {
			return ErrLocked
		}
		return nil
	})
}

func restoreInto(backend Backend, backup io.Reader) error {
	var writes []Write
	size := 0
	for w, err := range ReadBackup(backup) {
		if err != nil {
			return err
		}
		writes = append(writes, w)
		size += len(w.Space) + len(w.Key) + len(w.Value)
		if size >= restoreCommitBytes {
			if err := commitWrites(backend, writes); err != nil {
				return err
			}
			writes = nil
			size = 0
		}
	}
	return commitWrites(backend, writes)
}

func commitWrites(backend Backend, writes []Write) error {
	tx, err := backend.Write()
	if err != nil {
		return err
	}
	defer tx.Release()
	return tx.Commit(writes)
}
