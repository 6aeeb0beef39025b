package store_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	bolt "go.etcd.io/bbolt"

	"github.com/pager/pager/records/store"
)

func TestNewFileIsPrivateAndKeepsItsRows(t *testing.T) {
	path := tempPath(t)
	db := open(t, path)
	noError(t, errors.Join(put(db, "a", "x"), db.Close()))
	wantKeys(t, open(t, path), "a")

	info, err := os.Stat(path)
	noError(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode = %v", info.Mode())
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the folder holds %v, want only the database", files)
	}
}

func TestSecondOpenIsToldOfTheLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := tempPath(t)
		open(t, path)
		if _, err := store.Open(path); !errors.Is(err, store.ErrLocked) {
			t.Errorf("Open = %v, want ErrLocked", err)
		}
	})
}

func TestUnreadableFileIsReportedAndLeftAlone(t *testing.T) {
	const page = 8 << 10
	good := fileAfter(t, func(*bolt.Tx) error { return nil })
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"empty":     {file: nil, want: "empty"},
		"text":      {file: bytes.Repeat([]byte("not a database\n"), 5000), want: "damaged"},
		"one page":  {file: good[:page], want: "damaged"},
		"cut short": {file: good[:6*page], want: "damaged"},
		"overwritten": {
			file: append(bytes.Clone(good[:2*page]), bytes.Repeat([]byte{0xa5}, len(good)-2*page)...),
			want: "damaged",
		},
		"foreign": {
			file: fileAfter(t, func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte("/store")) }),
			want: "no format version",
		},
		"newer": {
			file: fileAfter(t, func(tx *bolt.Tx) error {
				return tx.Bucket([]byte("/store")).Put([]byte("format"), []byte(strconv.Itoa(store.Format+1)))
			}),
			want: "use a newer version",
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			noError(t, os.WriteFile(path, c.file, 0o600))
			for range 2 {
				if _, err := store.Open(path); err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), path, ""), c.want) {
					t.Errorf("Open = %v, want an error that says %q", err, c.want)
				}
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(after, c.file) {
				t.Error("the file was changed")
			}
		})
	}
}

// fileAfter returns the bytes of a small database after change has edited it through bbolt.
func fileAfter(t *testing.T, change func(*bolt.Tx) error) []byte {
	path := tempPath(t)
	db := open(t, path)
	noError(t, errors.Join(put(db, "a", strings.Repeat("b", 200_000)), db.Close()))
	raw, err := bolt.Open(path, 0o600, nil)
	noError(t, err)
	noError(t, errors.Join(raw.Update(change), raw.Close()))
	file, err := os.ReadFile(path)
	noError(t, err)
	return file
}
