package store_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/pager/pager/records/store"
)

// A restore must either restore all of a backup or leave no file. Each input gets a correct
// checksum, so that some inputs get past that check.
func FuzzBackup(f *testing.F) {
	for _, backup := range [][]byte{backupOf(f, ""), backupOf(f, "x", "", "a", "b\x00")} {
		f.Add(backup[:len(backup)-sha256.Size])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := sha256.Sum256(body)
		backup := slices.Concat(body, sum[:])
		want, err := recordsOf(backup)
		if err != nil {
			return
		}
		path := tempPath(t)
		if refusal := store.RestoreFile(path, bytes.NewReader(backup)); refusal != nil {
			if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("a file was left after %v", refusal)
			}
			return
		}
		var again bytes.Buffer
		noError(t, open(t, path).Backup(&again))
		if got, err := recordsOf(again.Bytes()); err != nil || !maps.Equal(got, want) {
			t.Errorf("restored %q, %v; want %q", got, err, want)
		}
	})
}

// recordsOf returns a backup's values by space and key.
func recordsOf(backup []byte) (map[[2]string]string, error) {
	records := map[[2]string]string{}
	for record, err := range store.ReadBackup(bytes.NewReader(backup)) {
		if err != nil {
			return nil, err
		}
		records[[2]string{record.Space, record.Key}] = string(record.Value)
	}
	return records, nil
}
