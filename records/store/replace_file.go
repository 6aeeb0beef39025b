package store

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// replaceFile calls write with a temporary file, and then syncs that file and renames it
// to path.
func replaceFile(path string, write func(temp *os.File) error) error {
	temp, err := createTempNextTo(path)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	err = write(temp)
	if err == nil {
		err = temp.Sync()
	}
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

func createTempNextTo(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".new-*")
}

func syncDir(path string) error {
	if runtime.GOOS == "windows" { // Windows cannot sync a directory
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
