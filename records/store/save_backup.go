package store

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// SaveBackup calls write to produce a backup, and saves that in a file with mode 0600.
// The file appears only once the backup has been checked and synced. SaveBackup replaces
// an older backup at path, but refuses to replace any other file.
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

// checkReplaceable returns an error if something other than a backup exists at path.
func checkReplaceable(path string) error {
	errOtherFile := errors.New("something that is not a backup already has that name")
	info, err := os.Lstat(path)
	if err != nil {
		return nil // either nothing is there, or writing the file will report the problem
	}
	if !info.Mode().IsRegular() {
		return errOtherFile
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(backupMagic))))
	if err == nil && !bytes.HasPrefix([]byte(backupMagic), start) {
		return errOtherFile
	}
	return err
}
