package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/records/store/postgres/pgtest"
	"github.com/pager/pager/records/store/storetest"
)

var words = store.NewTable[string]("words")

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantErrorIs(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s = %v, want %v", what, err, want)
	}
}

func open(t *testing.T, openBackend func(context.Context, string) (*postgres.Backend, error), url string) (*postgres.Backend, *store.DB) {
	t.Helper()
	backend, err := openBackend(t.Context(), url)
	noError(t, err)
	db := store.New(backend)
	t.Cleanup(func() { noError(t, db.Close()) })
	return backend, db
}

func put(db *store.DB, key string) error {
	return db.Update(func(tx *store.Tx) error { return words.Put(tx, key, "x") })
}

func get(db *store.DB, key string) error {
	return db.View(func(tx *store.Tx) error {
		_, err := words.Get(tx, key)
		return err
	})
}

func TestPostgreSQLConforms(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) storetest.Place {
		url := pgtest.Database(t)
		return storetest.Place{
			Open:    func() (store.Backend, error) { return postgres.Open(t.Context(), url) },
			Restore: func(backup io.Reader) error { return postgres.Restore(t.Context(), url, backup) },
		}
	})
}

func TestDeposedLeaderCannotCommit(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	backend, old := open(t, postgres.Open, url) // Open sends no heartbeats, so the commit is the first to notice
	noError(t, errors.Join(put(old, "before"), backend.Confirm()))
	pgtest.Exec(t, url, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	_, next := open(t, postgres.Await, url)

	wantErrorIs(t, "the old leader's commit", put(old, "after"), postgres.ErrDeposed)
	wantErrorIs(t, "its Confirm", backend.Confirm(), postgres.ErrDeposed)
	wantErrorIs(t, "its term's end", context.Cause(backend.Term()), postgres.ErrDeposed)
	wantErrorIs(t, "the write before", get(next, "before"), nil)
	wantErrorIs(t, "the write after", get(next, "after"), store.ErrNotFound)
}

func TestRefusedCommitAppliesNothingAndKeepsTheLead(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	_, db := open(t, postgres.Open, url)
	noError(t, put(db, "old"))
	pgtest.Exec(t, url, "ALTER TABLE pager_records ADD CONSTRAINT full_disk CHECK (false) NOT VALID")
	if db.Update(func(tx *store.Tx) error { return errors.Join(words.Delete(tx, "old"), words.Put(tx, "new", "x")) }) == nil {
		t.Error("a refused commit was acknowledged")
	}
	pgtest.Exec(t, url, "ALTER TABLE pager_records DROP CONSTRAINT full_disk")
	noError(t, errors.Join(get(db, "old"), put(db, "new")))
}

func TestCommitWhoseAnswerIsLostIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	direct := pgtest.Database(t)
	proxy := startProxy(t, direct)
	_, db := open(t, postgres.Open, proxy.URL)
	noError(t, put(db, "first")) // so that the statement is prepared, and the next commit is one message
	proxy.DropAnswers(true)
	wantErrorIs(t, "the commit", put(db, "unsure"), postgres.ErrDeposed)
	proxy.DropAnswers(false)
	wantErrorIs(t, "the next commit", put(db, "later"), postgres.ErrDeposed)

	_, next := open(t, postgres.Await, direct)
	wantErrorIs(t, "the unsure write, which did arrive", get(next, "unsure"), nil)
}

func TestReaderSeesTheLeadersCommitsAndCannotWrite(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	_, err := postgres.OpenReader(t.Context(), url)
	wantErrorIs(t, "OpenReader before any leader", err, postgres.ErrNoTables)
	_, leader := open(t, postgres.Open, url)
	_, reader := open(t, postgres.OpenReader, url)
	noError(t, errors.Join(put(leader, "a"), get(reader, "a")))
	wantErrorIs(t, "the reader's commit", put(reader, "b"), store.ErrReadOnly)
}

func TestCommitsAreSyncedWhateverTheDatabasesDefault(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	pgtest.Exec(t, url, "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$")
	_, db := open(t, postgres.Open, url)
	pgtest.Exec(t, url, "ALTER TABLE pager_records ADD CHECK (current_setting('synchronous_commit') = 'on')")
	noError(t, put(db, "a"))
}

func TestDatabaseThatCannotBeLedIsRefused(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]string{
		"newer version": fmt.Sprint("UPDATE pager_format SET version = ", store.Format+1),
		"read only":     "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$",
	} {
		url := pgtest.Database(t)
		_, db := open(t, postgres.Open, url)
		noError(t, db.Close())
		pgtest.Exec(t, url, change)
		if _, err := postgres.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Open = %v, want an error that says %q", err, want)
		}
	}
}

func TestWrongURLIsExplainedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	noError(t, listener.Close())
	closed := listener.Addr().String()
	for url, want := range map[string]string{
		"postgres://me:sesame@" + closed + "/db":                     "refused",
		"postgres://me@" + closed + "/db?password=sesame":            "refused",
		"postgres://me:sesame@" + closed + "/db?sslmode=maybe":       "cannot be read",
		"postgres://me:sesame@" + closed + "/db?cache_mb=8MB":        "cache_mb",
		"postgres://me:sesame%zz@" + closed + "/db":                  "cannot be read",
		"postgres://me:sesame/sesame@" + closed + "/db":              "cannot be read",
		"postgres://me:open@" + closed + "/sesame@" + closed + "/db": "cannot be read",
	} {
		if _, err := postgres.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("Open(%q) = %v, want an error that says %q", url, err, want)
		}
	}
}

func TestALargeCommitThatIsRefusedHalfwayLeavesNothing(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	_, db := open(t, postgres.Open, url)
	pgtest.Exec(t, url, "ALTER TABLE pager_records ADD CHECK (position('refused'::bytea IN key) = 0)")
	pages := store.NewTable[string]("pages")
	err := db.Migrate(2, func(tx *store.Tx, _ int) error {
		large := strings.Repeat("x", 9<<20)
		return errors.Join(pages.Put(tx, "first", large), pages.Put(tx, "refused", "x"))
	})
	if err == nil {
		t.Fatal("the commit was not refused")
	}
	format, err := db.Format()
	noError(t, err)
	empty, err := db.Empty()
	noError(t, err)
	if format != store.FirstFormat || !empty {
		t.Errorf("format = %d, empty = %v, want the database as it was", format, empty)
	}
	noError(t, put(db, "a"))
}
