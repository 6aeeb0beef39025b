package postgres_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/records/store/postgres/pgtest"
)

func startProxy(t *testing.T, database string) *pgtest.Proxy {
	proxy, err := pgtest.NewProxy(database, 0)
	noError(t, err)
	t.Cleanup(func() { noError(t, proxy.Close()) })
	return proxy
}

var numbers = store.NewTable[int64]("numbers")

// putNumbers sets the rows with the keys 0, step, 2*step and so on.
func putNumbers(db *store.DB, count, step, value int64) error {
	return db.Update(func(tx *store.Tx) (err error) {
		for i := range count {
			err = errors.Join(err, numbers.Put(tx, store.IntKey(i*step), value))
		}
		return err
	})
}

// readNumbers gets the keys below end, stored or not, and scans them in both directions.
func readNumbers(tx *store.Tx, end int64) (found int, err error) {
	for i := range end {
		_, err := numbers.Get(tx, store.IntKey(i))
		if err == nil {
			found++
		} else if !errors.Is(err, store.ErrNotFound) {
			return 0, err
		}
	}
	for _, reverse := range []bool{false, true} {
		for _, err := range numbers.Range(tx, store.Span{To: store.IntKey(end), Reverse: reverse}) {
			if err != nil {
				return 0, err
			}
			found++
		}
	}
	return found, nil
}

func TestACommitTakesOneRoundTripHoweverMuchItReads(t *testing.T) {
	t.Parallel()
	proxy := startProxy(t, pgtest.Database(t))
	_, db := open(t, postgres.Open, proxy.URL)
	noError(t, putNumbers(db, 1000, 2, 0))
	read := func(tx *store.Tx) error {
		found, err := readNumbers(tx, 2000)
		if found != 3000 {
			t.Errorf("found %d rows, want 3000", found)
		}
		return err
	}
	readAndWrite := func() error {
		return db.Update(func(tx *store.Tx) error { return errors.Join(read(tx), numbers.Put(tx, store.IntKey(0), 1)) })
	}
	wantRoundTrips := func(what string, most int64, do func() error) {
		before := proxy.RoundTrips()
		noError(t, do())
		if got := proxy.RoundTrips() - before; got > most {
			t.Errorf("%s took %d round trips, want at most %d", what, got, most)
		}
	}

	wantRoundTrips("a commit with a cold cache", 20, readAndWrite)
	wantRoundTrips("the next commit", 1, readAndWrite)
	wantRoundTrips("a View", 0, func() error { return db.View(read) })
}

func TestViewsSeeOneCommitWhileTheCacheIsTooSmall(t *testing.T) {
	t.Parallel()
	_, db := open(t, postgres.Open, withOption(pgtest.Database(t), "cache_mb=1"))
	const rows = 100
	write := func(letter rune) error {
		return db.Update(func(tx *store.Tx) (err error) {
			for i := range int64(rows) {
				size := 20_000 + 200*int(i) // some are too large to be cached at all
				err = errors.Join(err, words.Put(tx, store.IntKey(i), strings.Repeat(string(letter), size)))
			}
			return err
		})
	}
	noError(t, write('a'))

	// Each view reads one row, lets the writer commit, and then reads the others.
	var views sync.WaitGroup
	for _, letter := range "bcd" {
		begun, committed := make(chan struct{}), make(chan struct{})
		views.Go(func() {
			err := db.View(func(tx *store.Tx) error {
				for i := range int64(rows) {
					word, err := words.Get(tx, store.IntKey(i))
					if i == 0 {
						close(begun)
						<-committed
					}
					if err != nil || rune(word[0]) != letter-1 {
						return errors.Join(err, errors.New("the view saw a later commit"))
					}
				}
				return nil
			})
			wantErrorIs(t, "View", err, nil)
		})
		<-begun
		wantErrorIs(t, "Update", write(letter), nil)
		close(committed)
	}
	views.Wait()
}

func withOption(url, option string) string {
	if strings.Contains(url, "?") {
		return url + "&" + option
	}
	return url + "?" + option
}

// A pooler that cannot be detected would let two processes believe that they hold the lock.
func TestALeaderThatStillHasItsConnectionCannotCommitAfterATakeover(t *testing.T) {
	t.Parallel()
	for name, use := range map[string]func(*store.Tx) error{
		"write": func(tx *store.Tx) error { return errors.Join(words.Delete(tx, "before"), words.Put(tx, "after", "x")) },
		"read":  func(tx *store.Tx) error { _, err := words.Get(tx, "before"); return err },
		"write a lot": func(tx *store.Tx) error {
			return errors.Join(words.Put(tx, "after", strings.Repeat("x", 9<<20)), words.Delete(tx, "before"))
		},
	} {
		url := pgtest.Database(t)
		_, old := open(t, postgres.Open, url)
		noError(t, errors.Join(put(old, "before"), get(old, "before")))
		pgtest.Exec(t, url, "UPDATE pager_leader SET token = 'of another process'")

		wantErrorIs(t, "the old leader's Update to "+name, old.Update(use), postgres.ErrDeposed)
		_, reader := open(t, postgres.OpenReader, url)
		wantErrorIs(t, "the write before", get(reader, "before"), nil)
		wantErrorIs(t, "the write after", get(reader, "after"), store.ErrNotFound)
	}
}

func TestATransactionPoolerIsRefusedByName(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	for _, settings := range [][]string{
		{"pool_mode = transaction"},
		{"pool_mode = transaction", "default_pool_size = 1"},
		{"pool_mode = transaction", "server_round_robin = 1"},
		{"pool_mode = statement"},
	} {
		pooled := pgtest.Pooler(t, url, settings...)
		_, err := postgres.Open(t.Context(), pooled)
		wantErrorIs(t, "Open with "+strings.Join(settings, ", "), err, postgres.ErrPooler)
		_, err = postgres.Connect(t.Context(), pooled)
		wantErrorIs(t, "Connect with "+strings.Join(settings, ", "), err, postgres.ErrPooler)
	}

	_, db := open(t, postgres.Open, pgtest.Pooler(t, url, "pool_mode = session"))
	noError(t, errors.Join(put(db, "a"), get(db, "a")))
}

func TestADatabaseOfTheFirstReleaseOpens(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	_, db := open(t, postgres.Open, url)
	noError(t, errors.Join(put(db, "old"), db.Close()))
	pgtest.Exec(t, url, "DROP TABLE pager_leader, pager_requests") // it had only the other two

	_, reader := open(t, postgres.OpenReader, url)
	noError(t, get(reader, "old"))
	_, db = open(t, postgres.Open, url)
	noError(t, errors.Join(get(db, "old"), put(db, "new"), get(reader, "new")))
}
