package postgres_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/records/store/postgres/pgtest"
	"github.com/pager/pager/records/store/storetest"
)

var words = store.NewTable[string]("words")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s = %v, want %v", what, err, want)
	}
}

func open(t *testing.T, how func(context.Context, string) (*postgres.Backend, error), url string) (*postgres.Backend, *store.DB) {
	t.Helper()
	backend, err := how(t.Context(), url)
	check(t, err)
	db := store.New(backend)
	t.Cleanup(func() { check(t, db.Close()) })
	return backend, db
}

func put(db *store.DB, key string) error {
	return db.Update(func(tx *store.Tx) error { return words.Put(tx, key, "x") })
}

func get(db *store.DB, key string) error {
	return db.View(func(tx *store.Tx) error { _, err := words.Get(tx, key); return err })
}

func TestPostgreSQLConforms(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Place {
		url := pgtest.Database(t)
		return storetest.Place{
			Open:    func() (store.Backend, error) { return postgres.Open(t.Context(), url) },
			Restore: func(backup io.Reader) error { return postgres.Restore(t.Context(), url, backup) },
		}
	})
}

func TestDeposedLeaderCannotCommit(t *testing.T) {
	url := pgtest.Database(t)
	backend, old := open(t, postgres.Open, url) // with no heartbeat, it cannot learn of it first
	check(t, errors.Join(put(old, "before"), backend.Confirm()))
	pgtest.Exec(t, url, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	_, next := open(t, postgres.Await, url)

	is(t, "the old leader's commit", put(old, "after"), postgres.ErrDeposed)
	is(t, "its Confirm", backend.Confirm(), postgres.ErrDeposed)
	is(t, "its term's end", context.Cause(backend.Term()), postgres.ErrDeposed)
	is(t, "the write before", get(next, "before"), nil)
	is(t, "the write after", get(next, "after"), store.ErrNotFound)
}

func TestRefusedCommitAppliesNothingAndKeepsTheLead(t *testing.T) {
	url := pgtest.Database(t)
	_, db := open(t, postgres.Open, url)
	check(t, put(db, "old"))
	pgtest.Exec(t, url, "ALTER TABLE pager_records ADD CONSTRAINT full_disk CHECK (false) NOT VALID")
	if db.Update(func(tx *store.Tx) error { return errors.Join(words.Delete(tx, "old"), words.Put(tx, "new", "x")) }) == nil {
		t.Error("a refused commit was acknowledged")
	}
	pgtest.Exec(t, url, "ALTER TABLE pager_records DROP CONSTRAINT full_disk")
	check(t, errors.Join(get(db, "old"), put(db, "new")))
}

func TestCommitWhoseAnswerIsLostIsNotAcknowledged(t *testing.T) {
	direct := pgtest.Database(t)
	var deaf atomic.Bool
	_, db := open(t, postgres.Open, relay(t, direct, &deaf))
	check(t, put(db, "first")) // so that the statement is prepared, and the next commit is one message
	deaf.Store(true)
	is(t, "the commit", put(db, "unsure"), postgres.ErrDeposed)
	deaf.Store(false)
	is(t, "the next commit", put(db, "later"), postgres.ErrDeposed)

	_, next := open(t, postgres.Await, direct)
	is(t, "the unsure write, which did arrive", get(next, "unsure"), nil)
}

// relay returns a URL for a database that serves one connection. Once deaf is set,
// it hangs up in place of passing on the server's next answer.
func relay(t *testing.T, database string, deaf *atomic.Bool) string {
	u, err := url.Parse(database)
	check(t, err)
	server, err := net.Dial("tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "5432")))
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	go func() {
		defer server.Close()
		client, err := listener.Accept()
		if listener.Close(); err != nil {
			return
		}
		defer client.Close()
		go func() { _, _ = io.Copy(server, client) }()
		for answer := make([]byte, 4096); err == nil; {
			var n int
			if n, err = server.Read(answer); deaf.Load() {
				return
			}
			_, _ = client.Write(answer[:n])
		}
	}()
	u.Host, u.RawQuery = listener.Addr().String(), "sslmode=disable"
	return u.String()
}

func TestReaderSeesTheLeadersCommitsAndCannotWrite(t *testing.T) {
	url := pgtest.Database(t)
	_, err := postgres.OpenReader(t.Context(), url)
	is(t, "OpenReader before any leader", err, postgres.ErrNoTables)
	_, leader := open(t, postgres.Open, url)
	_, reader := open(t, postgres.OpenReader, url)
	check(t, errors.Join(put(leader, "a"), get(reader, "a")))
	is(t, "the reader's commit", put(reader, "b"), store.ErrReadOnly)
}

func TestCommitsAreSyncedWhateverTheDatabasesDefault(t *testing.T) {
	url := pgtest.Database(t)
	pgtest.Exec(t, url, "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$")
	_, db := open(t, postgres.Open, url)
	pgtest.Exec(t, url, "ALTER TABLE pager_records ADD CHECK (current_setting('synchronous_commit') = 'on')")
	check(t, put(db, "a"))
}

func TestDatabaseThatCannotBeLedIsRefused(t *testing.T) {
	for want, change := range map[string]string{
		"newer version": fmt.Sprint("UPDATE pager_format SET version = ", store.Format+1),
		"read only":     "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$",
	} {
		url := pgtest.Database(t)
		_, db := open(t, postgres.Open, url)
		check(t, db.Close())
		pgtest.Exec(t, url, change)
		if _, err := postgres.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Open = %v, want an error that says %q", err, want)
		}
	}
}

func TestWrongURLIsExplainedWithoutItsPassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	closed := listener.Addr().String()
	for url, want := range map[string]string{
		"postgres://me:sesame@" + closed + "/db":                     "refused",
		"postgres://me@" + closed + "/db?password=sesame":            "refused",
		"postgres://me:sesame@" + closed + "/db?sslmode=maybe":       "cannot be read",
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
	url := pgtest.Database(t)
	_, db := open(t, postgres.Open, url)
	pgtest.Exec(t, url, "ALTER TABLE pager_records ADD CHECK (position('refused'::bytea IN key) = 0)")
	pages := store.NewTable[string]("pages")
	err := db.Migrate(2, func(tx *store.Tx, _ int) error {
		large := strings.Repeat("x", 3<<20)
		return errors.Join(pages.Put(tx, "first", large), pages.Put(tx, "refused", large))
	})
	if err == nil {
		t.Fatal("the commit was not refused")
	}
	format, err := db.Format()
	check(t, err)
	empty, err := db.Empty()
	check(t, err)
	if format != store.FirstFormat || !empty {
		t.Errorf("format = %d, empty = %v, want the database as it was", format, empty)
	}
	check(t, put(db, "a"))
}
