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

const backupLifetime = 7 * 24 * time.Hour

// backupName matches the files of writeBackup, and those that a crash left half written.
var backupName = regexp.MustCompile(`^format-\d+-[0-9a-f]{8}\.backup(\.new-\d+)?$`)

// writeBackup writes a backup in dir and returns its path. The name has a hash of the
// content. So trying the same migration again adds no second file, and migrating another
// store, such as a restored one, does not replace this backup.
func writeBackup(db *store.DB, dir string, format int) (string, error) {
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
	// The file's age is judged by this machine's clock, and a file server may have stamped it with another.
	return path, os.Chtimes(path, time.Time{}, time.Now())
}

// deleteUnfinished deletes what earlier tries at a backup left when they were killed,
// so that a pager that keeps being restarted does not fill its disk.
func deleteUnfinished(dir, name string) error {
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), name+".new-") {
			continue
		}
		if err := os.Remove(filepath.Join(dir, file.Name())); err != nil {
			return err
		}
	}
	return nil
}

// DeleteOldBackups deletes the backups that [Run] left in dir over a week ago.
func DeleteOldBackups(dir string, log *slog.Logger) {
	warn := func(err error) {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			log.Warn("The backup from before a migration could not be deleted", "error", err)
		}
	}
	files, err := os.ReadDir(dir)
	warn(err)
	for _, file := range files {
		if backupName.MatchString(file.Name()) {
			warn(deleteIfOld(filepath.Join(dir, file.Name())))
		}
	}
}

func deleteIfOld(path string) error {
	info, err := os.Stat(path)
	if err != nil || time.Since(info.ModTime()) < backupLifetime {
		return err
	}
	return os.Remove(path)
}
