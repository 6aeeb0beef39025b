package store_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/records/store"
)

// randomText returns up to two letters from an alphabet. The alphabets in these tests
// are small, so that keys often collide, and have the bytes that need special care.
func randomText(alphabet string) string {
	text := make([]byte, rand.IntN(3))
	for i := range text {
		text[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(text)
}

func randomKey() string   { return randomText("\x00\x01a\xff") }
func randomValue() string { return randomText("\x00\x01ab") }

func inSpan(key string, span store.Span) bool {
	beforeEnd := span.To == "" || key < span.To
	return key >= span.From && beforeEnd
}

func TestTableAndIndexMatchAMap(t *testing.T) {
	db := open(t, tempPath(t))
	committed := map[string]string{}
	errAbort := errors.New("abort")
	for range 200 {
		var outcome error
		if rand.IntN(3) == 0 {
			outcome = errAbort
		}
		pending := maps.Clone(committed)
		err := db.Update(func(tx *store.Tx) error {
			for range rand.IntN(20) {
				if err := writeAtRandom(tx, pending); err != nil {
					return err
				}
				span := store.Span{From: randomKey(), To: randomKey(), Reverse: rand.IntN(2) == 0}
				if err := compare(tx, pending, span); err != nil {
					return err
				}
			}
			return outcome
		})
		if !errors.Is(err, outcome) {
			t.Fatalf("Update = %v, want %v", err, outcome)
		}
		if err == nil {
			committed = pending
		}
		noError(t, db.View(func(tx *store.Tx) error { return compare(tx, committed, store.Span{}) }))
	}
}

// writeAtRandom makes the same random change to the table and to its model.
func writeAtRandom(tx *store.Tx, model map[string]string) error {
	key := randomKey()
	if rand.IntN(3) == 0 {
		delete(model, key)
		return words.Delete(tx, key)
	}
	old, exists := model[key]
	value := randomValue()
	model[key] = value
	if exists && rand.IntN(2) == 0 {
		return words.Replace(tx, key, &old, value)
	}
	return words.Put(tx, key, value)
}

// compare checks a span of the table, and the same span of its index, against a model.
func compare(tx *store.Tx, model map[string]string, span store.Span) error {
	// Rows are held as entries too, with the row's key in Sort and its value in Key.
	var wantRows, wantEntries, gotRows, gotEntries []store.Entry
	for key, value := range model {
		got, err := words.Get(tx, key)
		if err != nil {
			return fmt.Errorf("get %q: %w", key, err)
		}
		if got != value {
			return fmt.Errorf("key %q has %q, want %q", key, got, value)
		}
		if inSpan(key, span) {
			wantRows = append(wantRows, store.Entry{Sort: key, Key: value})
		}
		if inSpan(value, span) && !strings.HasPrefix(value, "b") {
			wantEntries = append(wantEntries, store.Entry{Sort: value, Key: key})
		}
	}
	for row, err := range words.Range(tx, span) {
		if err != nil {
			return err
		}
		gotRows = append(gotRows, store.Entry{Sort: row.Key, Key: row.Value})
	}
	for entry, err := range byValue.Range(tx, span) {
		if err != nil {
			return err
		}
		gotEntries = append(gotEntries, entry)
	}
	return errors.Join(compareEntries("table", span, gotRows, wantRows), compareEntries("index", span, gotEntries, wantEntries))
}

// compareEntries sorts want in the span's direction, and compares got with it.
func compareEntries(what string, span store.Span, got, want []store.Entry) error {
	slices.SortFunc(want, func(a, b store.Entry) int { return cmp.Or(cmp.Compare(a.Sort, b.Sort), cmp.Compare(a.Key, b.Key)) })
	if span.Reverse {
		slices.Reverse(want)
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("in %#v the %s has %q, want %q", span, what, got, want)
	}
	return nil
}

func TestRowsCanBeDeletedDuringRange(t *testing.T) {
	db := open(t, tempPath(t))
	noError(t, errors.Join(put(db, "a", "x"), put(db, "c", "x"), put(db, "d", "x")))
	noError(t, db.Update(func(tx *store.Tx) error {
		errs := []error{words.Put(tx, "b", "x")}
		for entry, err := range byValue.Range(tx, store.Span{}) {
			errs = append(errs, err, words.Delete(tx, entry.Key))
		}
		return errors.Join(errs...)
	}))
	wantKeys(t, db)
}

func TestDamagedRecordCostsOnlyItself(t *testing.T) {
	path := tempPath(t)
	db := open(t, path)
	noError(t, errors.Join(put(db, "a", "x"), put(db, "m", "marked"), put(db, "z", "y"), db.Close()))
	file, err := os.ReadFile(path)
	noError(t, err)
	noError(t, os.WriteFile(path, bytes.ReplaceAll(file, []byte(`"marked"`), []byte(`"marred"`)), 0o600))

	db = open(t, path)
	noError(t, db.Update(func(tx *store.Tx) error {
		var visited string
		for row, err := range words.Range(tx, store.Span{}) {
			visited += row.Key
			damage, isDamaged := errors.AsType[*store.DamagedError](err)
			if isDamaged != (row.Key == "m") {
				t.Errorf("row %q came with error %v", row.Key, err)
			}
			if isDamaged && damage.Key != "m" {
				t.Errorf("the error names row %q, want m", damage.Key)
			}
		}
		if visited != "amz" {
			t.Errorf("visited %q, want every row", visited)
		}
		return errors.Join(words.Put(tx, "m", "fixed"), compare(tx, map[string]string{"a": "x", "m": "fixed", "z": "y"}, store.Span{}))
	}))
}

func TestDroppedEntryReturnsWithTheNextPut(t *testing.T) {
	db := open(t, tempPath(t))
	noError(t, put(db, "a", "x"))
	noError(t, db.Update(func(tx *store.Tx) error {
		noError(t, byValue.Drop(tx, store.Entry{Sort: "x", Key: "a"}))
		if _, err := byValue.Search(tx, "a"); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("Search after Drop = %v", err)
		}
		return errors.Join(words.Put(tx, "a", "x"), compare(tx, map[string]string{"a": "x"}, store.Span{}))
	}))
}

func TestUnindexRemovesOneRowsEntriesAndKeepsTheRow(t *testing.T) {
	byName := store.NewIndex("name", func(name string) (string, bool) { return name, true })
	byInitial := store.NewIndex("initial", func(name string) (string, bool) { return name[:1], true })
	unused := store.NewIndex("unused", func(string) (string, bool) { return "", false })
	fruit := store.NewTable("fruit", byName, byInitial, unused)
	db := open(t, tempPath(t))
	noError(t, db.Update(func(tx *store.Tx) error {
		return errors.Join(fruit.Put(tx, "1", "pear"), fruit.Put(tx, "2", "plum"))
	}))

	var sortKeys map[*store.Index[string]]string
	unindex := func(tx *store.Tx) (err error) {
		sortKeys, err = fruit.Unindex(tx, "1")
		return err
	}
	if err := db.View(unindex); !errors.Is(err, store.ErrReadOnly) {
		t.Errorf("Unindex in View = %v", err)
	}
	noError(t, db.Update(unindex))
	if want := map[*store.Index[string]]string{byName: "pear", byInitial: "p"}; !maps.Equal(sortKeys, want) {
		t.Errorf("Unindex = %v, want %v", sortKeys, want)
	}
	noError(t, db.View(func(tx *store.Tx) error {
		for _, index := range []*store.Index[string]{byName, byInitial} {
			if _, err := index.Search(tx, "1"); !errors.Is(err, store.ErrNotFound) {
				t.Errorf("Search for the row = %v, want ErrNotFound", err)
			}
			if _, err := index.Search(tx, "2"); err != nil {
				t.Errorf("Search for the other row = %v", err)
			}
		}
		_, err := fruit.Get(tx, "1")
		return err
	}))
}

func TestWatcherSeesEachChangeAndCanRefuseIt(t *testing.T) {
	db := open(t, tempPath(t))
	var seen []string
	refusal := errors.New("refused")
	words.Watch(db, "test", func(_ *store.Tx, c store.Change[string]) error {
		seen = append(seen, *cmp.Or(c.Old, new("-"))+*cmp.Or(c.New, new("-")))
		if c.New == nil {
			return refusal
		}
		return nil
	})
	noError(t, errors.Join(put(db, "a", "x"), put(db, "a", "y")))
	if err := db.Update(func(tx *store.Tx) error { return words.Delete(tx, "a") }); !errors.Is(err, refusal) {
		t.Errorf("Delete = %v, want the watcher's error", err)
	}
	if want := []string{"-x", "xy", "y-"}; !slices.Equal(seen, want) {
		t.Errorf("saw %q, want %q", seen, want)
	}
	wantKeys(t, db, "a")
}

func TestKeysSortAsTheirValuesDo(t *testing.T) {
	numbers := []int64{math.MinInt64, -256, -255, -1, 0, 1, 255, 256, math.MaxInt64}
	for range 50 {
		numbers = append(numbers, int64(rand.Uint64())>>rand.IntN(64))
	}
	for _, a := range numbers {
		if got := store.KeyInt(store.IntKey(a) + "tail"); got != a {
			t.Errorf("IntKey(%d) reads back as %d", a, got)
		}
		for _, b := range numbers {
			if cmp.Compare(store.IntKey(a), store.IntKey(b)) != cmp.Compare(a, b) {
				t.Errorf("IntKey lost the order of %d and %d", a, b)
			}
		}
	}
	for range 1000 {
		prefix := randomText("\xfe\xff")
		key := randomText("\xfd\xfe\xff") + randomText("\xfd\xfe\xff")
		if inSpan(key, store.Prefix(prefix)) != strings.HasPrefix(key, prefix) {
			t.Errorf("Prefix(%q) is wrong about %q", prefix, key)
		}
	}
	now := time.Now()
	times := []time.Time{{}, time.Unix(-1, 0), now, now.Add(1), now.AddDate(1000, 0, 0)}
	for i, at := range times[:4] {
		if key := store.TimeKey(at); key >= store.TimeKey(times[i+1]) || !store.KeyTime(key+"tail").Equal(at) {
			t.Errorf("TimeKey lost the order or the value of %v", at)
		}
	}
}
