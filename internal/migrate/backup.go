package migrate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/pager/pager/records/store"
)

const keepBackups = 7 * 24 * time.Hour

// backupName matches the files of keepBackup, and those that a crash left half written.
var backupName = regexp.MustCompile(`^format-\d+-[0-9a-f]{8}\.backup(\.new-\d+)?$`)

// keepBackup writes a backup in dir and returns its path. The name comes from the
// content, so another try at the same migration adds no file, and the migration of a
// restored backup replaces none.
func keepBackup(db *store.DB, dir string, format int) (string, error) {
	sum := sha256.New()
	if err := db.Backup(sum); err != nil {
		return "", err
	}
	name := fmt.Sprintf("format-%d-%x.backup", format, sum.Sum(nil)[:4])
	if err := deleteUnfinished(dir, name); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	if err := store.SaveBackup(path, db.Backup); err != nil {
		return "", err
	}
	// The week is counted by this machine's clock, which a file server's need not match.
	return path, os.Chtimes(path, time.Time{}, time.Now())
}

// deleteUnfinished deletes what earlier tries at a backup left when they were killed,
// so that a pager that keeps being restarted does not fill its disk.
func deleteUnfinished(dir, name string) error {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), name+".new-") {
			err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
		}
	}
	return err
}

// DeleteOldBackups deletes the backups that [Run] left in dir over a week ago.
func DeleteOldBackups(dir string, log *slog.Logger) {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if backupName.MatchString(file.Name()) {
			err = errors.Join(err, deleteIfOld(filepath.Join(dir, file.Name())))
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Warn("The backup from before a migration could not be deleted", "error", err)
	}
}

func deleteIfOld(path string) error {
	info, err := os.Stat(path)
	if err != nil || time.Since(info.ModTime()) < keepBackups {
		return err
	}
	return os.Remove(path)
}
