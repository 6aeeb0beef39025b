package store

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

// A failingSync makes its next commit return an error after the writes have become
// visible to readers. That is what bbolt does when only the last sync fails.
type failingSync struct {
	Backend
	armed bool
}

func (b *failingSync) Write() (Transaction, error) {
	tx, err := b.Backend.Write()
	if b.armed {
		b.armed = false
		tx.(*boltTx).tx.OnCommit(func() { panic("input/output error") })
	}
	return tx, err
}

func TestNothingIsWrittenAfterAFailedLastSyncUntilTheFileIsReopened(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	numbers := NewTable[int]("numbers")
	put := func(db *DB, key string) error {
		return db.Update(func(tx *Tx) error { return numbers.Put(tx, key, 1) })
	}
	get := func(db *DB, key string) error {
		return db.View(func(tx *Tx) error {
			_, err := numbers.Get(tx, key)
			return err
		})
	}
	file, err := OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	db := New(&failingSync{Backend: file, armed: true})
	if put(db, "unsure") == nil {
		t.Error("a commit that was not synced was acknowledged")
	}
	select {
	case <-db.Broken():
	default:
		t.Error("the database does not say that it is broken")
	}
	refusals := map[string]error{"the next commit": put(db, "refused"), "WriteError": db.WriteError(), "CheckWritable": db.CheckWritable()}
	for what, err := range refusals {
		if err == nil || !strings.Contains(err.Error(), "must be reopened") || !strings.Contains(err.Error(), "input/output error") {
			t.Errorf("%s = %v, want a refusal that names the cause", what, err)
		}
	}
	if err := errors.Join(get(db, "unsure"), db.Close()); err != nil {
		t.Fatal("reading should go on:", err)
	}

	db, err = Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := get(db, "refused"); !errors.Is(err, ErrNotFound) {
		t.Errorf("reading the refused write = %v, want ErrNotFound", err)
	}
	if err := put(db, "later"); err != nil {
		t.Error(err)
	}
}

func TestFileStaysWritableAfterACommitThatLeftNoTrace(t *testing.T) {
	file, err := OpenFile(filepath.Join(t.TempDir(), "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if commitWrites(file, []Write{{Space: "a", Key: strings.Repeat("too long", 10_000), Value: []byte{1}}}) == nil {
		t.Fatal("bbolt took a key over its limit")
	}
	if err := commitWrites(file, []Write{{Space: "a", Key: "fits", Value: []byte{1}}}); err != nil {
		t.Error(err)
	}
}
