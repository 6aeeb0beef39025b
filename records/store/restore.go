package store

import (
	"bytes"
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

// SaveBackup puts what write writes in a file of mode 0600, once it has been
// read back whole and synced. It replaces an older backup, and no other file.
func SaveBackup(path string, write func(io.Writer) error) error {
	if err := checkReplaceable(path); err != nil {
		return err
	}
	return replaceFile(path, func(temp *os.File) error {
		if err := write(temp); err != nil {
			return err
		}
		if _, err := temp.Seek(0, io.SeekStart); err != nil {
			return err
		}
		return CheckBackup(temp)
	})
}

func checkReplaceable(path string) error {
	inTheWay := errors.New("something that is not a backup already has that name")
	if info, err := os.Lstat(path); err != nil {
		return nil // if it is not just absent, writing will say why
	} else if !info.Mode().IsRegular() {
		return inTheWay
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(backupMagic))))
	if err == nil && !bytes.HasPrefix([]byte(backupMagic), start) {
		return inTheWay
	}
	return err
}

// replaceFile has a file written under another name, and then moves it into place.
func replaceFile(path string, write func(temp *os.File) error) error {
	temp, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := errors.Join(write(temp), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

func createBeside(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".new-*")
}
