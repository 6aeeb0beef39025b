package store_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/storetest"
)

func TestFileConforms(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Place {
		path := tempPath(t)
		return storetest.Place{
			Open:    func() (store.Backend, error) { return store.OpenFile(path) },
			Restore: func(backup io.Reader) error { return store.RestoreFile(path, backup) },
		}
	})
}

func backupOf(t testing.TB, value string, keys ...string) []byte {
	db := open(t, tempPath(t))
	for _, key := range keys {
		noError(t, put(db, key, value))
	}
	var backup bytes.Buffer
	noError(t, db.Backup(&backup))
	return backup.Bytes()
}

func TestEveryCutAndEveryAlteredBitIsRefused(t *testing.T) {
	good := backupOf(t, "x", "", "a")
	noError(t, store.CheckBackup(bytes.NewReader(good)))
	for i := range good {
		if err := store.CheckBackup(bytes.NewReader(good[:i])); !errors.Is(err, store.ErrBadBackup) {
			t.Errorf("cut to %d bytes: %v", i, err)
		}
		for bit := range 8 {
			altered := bytes.Clone(good)
			altered[i] ^= 1 << bit
			if store.CheckBackup(bytes.NewReader(altered)) == nil {
				t.Errorf("bit %d of byte %d was altered unnoticed", bit, i)
			}
		}
	}
	for want, file := range map[string]string{
		"checksum":      string(good) + "\n",
		"not a backup":  "hello",
		"newer version": strings.Replace(string(good), "\n\x00\x00\x00\x01", "\n\x00\x00\x00"+string(rune(store.Format+1)), 1),
	} {
		if err := store.CheckBackup(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("CheckBackup = %v, want an error that says %q", err, want)
		}
	}
}

func TestLargeBackupIsRestoredInSeveralCommits(t *testing.T) {
	path := tempPath(t)
	noError(t, store.RestoreFile(path, bytes.NewReader(backupOf(t, strings.Repeat("b", 2<<20), "a", "b", "c"))))
	wantKeys(t, open(t, path), "a", "b", "c")
}

func TestSavedBackupIsPrivateAndReplacesOnlyABackup(t *testing.T) {
	path := tempPath(t)
	good := backupOf(t, "x", "a")
	save := func(content []byte) error {
		return store.SaveBackup(path, func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		})
	}
	wantContent := func(want []byte) {
		t.Helper()
		files, _ := os.ReadDir(filepath.Dir(path))
		if got, _ := os.ReadFile(path); !bytes.Equal(got, want) || len(files) != 1 {
			t.Errorf("the file holds %q among %v, want %q alone", got, files, want)
		}
	}
	noError(t, errors.Join(save(backupOf(t, "older", "a")), save(good)))
	info, err := os.Stat(path)
	noError(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file has mode %v, want 0600", info.Mode())
	}
	if err := save(good[:40]); !errors.Is(err, store.ErrBadBackup) {
		t.Errorf("saving a cut backup = %v", err)
	}
	wantContent(good)
	noError(t, os.WriteFile(path, []byte("precious"), 0o600))
	if save(good) == nil {
		t.Error("another file was replaced")
	}
	wantContent([]byte("precious"))
}

func TestRestoreKeepsALinkedFileWhereItIs(t *testing.T) {
	link, elsewhere := tempPath(t), tempPath(t)
	noError(t, open(t, elsewhere).Close())
	if err := os.Symlink(elsewhere, link); err != nil {
		t.Skip("this test needs symbolic links:", err)
	}
	noError(t, store.RestoreFile(link, bytes.NewReader(backupOf(t, "x", "a"))))
	wantKeys(t, open(t, elsewhere), "a")
}
