package store

import (
	"bytes"
	"errors"
	"io"
	"os"
)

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
