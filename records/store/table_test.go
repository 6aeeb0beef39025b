package store_test

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pager/pager/records/store"
)

func TestTableAndIndexMatchAMap(t *testing.T) {
	db := open(t, tempPath(t))
	model := map[string]string{}
	text := func(letters ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(letters), 0, 2), func(s []string) string { return strings.Join(s, "") })
	}
	keys, values := text("\x00", "\x01", "a", "\xff"), text("\x00", "\x01", "a", "b")
	type op struct {
		key, value string
		kind       int
		span       store.Span
	}
	ops := rapid.SliceOf(rapid.Custom(func(t *rapid.T) op {
		span := store.Span{From: keys.Draw(t, "from"), To: keys.Draw(t, "to"), Reverse: rapid.Bool().Draw(t, "reverse")}
		return op{keys.Draw(t, "key"), values.Draw(t, "value"), rapid.IntRange(0, 2).Draw(t, "kind"), span}
	}))
	abort := errors.New("abort")

	rapid.Check(t, func(t *rapid.T) {
		ops, outcome := ops.Draw(t, "ops"), rapid.SampledFrom([]error{nil, nil, abort}).Draw(t, "outcome")
		next := maps.Clone(model)
		err := db.Update(func(tx *store.Tx) (err error) {
			for _, op := range ops {
				if old, ok := next[op.key]; op.kind == 0 {
					delete(next, op.key)
					err = words.Delete(tx, op.key)
				} else if next[op.key] = op.value; ok && op.kind == 1 {
					err = words.Replace(tx, op.key, &old, op.value)
				} else {
					err = words.Put(tx, op.key, op.value)
				}
				if err := errors.Join(err, compare(tx, next, op.span)); err != nil {
					return err
				}
			}
			return outcome
		})
		if !errors.Is(err, outcome) {
			t.Fatal(err)
		}
		if err == nil {
			model = next
		}
		if err := db.View(func(tx *store.Tx) error { return compare(tx, model, store.Span{}) }); err != nil {
			t.Fatal(err)
		}
	})
}

// compare checks a span of the table, and of its index, against a model.
func compare(tx *store.Tx, model map[string]string, span store.Span) error {
	in := func(s string) bool { return s >= span.From && (span.To == "" || s < span.To) }
	var want, got [2][]store.Entry
	for key, value := range model {
		if v, err := words.Get(tx, key); err != nil || v != value {
			return errors.Join(errors.New("Get differs from the model"), err)
		}
		if in(key) {
			want[0] = append(want[0], store.Entry{Sort: key, Key: value})
		}
		if in(value) && !strings.HasPrefix(value, "b") {
			want[1] = append(want[1], store.Entry{Sort: value, Key: key})
		}
	}
	var errs []error
	for row, err := range words.Range(tx, span) {
		got[0], errs = append(got[0], store.Entry{Sort: row.Key, Key: row.Value}), append(errs, err)
	}
	for entry, err := range byValue.Range(tx, span) {
		got[1], errs = append(got[1], entry), append(errs, err)
	}
	for i, name := range []string{"table", "index"} {
		slices.SortFunc(want[i], func(a, b store.Entry) int { return cmp.Or(cmp.Compare(a.Sort, b.Sort), cmp.Compare(a.Key, b.Key)) })
		if span.Reverse {
			slices.Reverse(want[i])
		}
		if !slices.Equal(got[i], want[i]) {
			errs = append(errs, errors.New("the "+name+" differs from the model"))
		}
	}
	return errors.Join(errs...)
}

func TestRowsCanBeDeletedDuringAWalk(t *testing.T) {
	db := open(t, tempPath(t))
	check(t, errors.Join(put(db, "a", "x"), put(db, "c", "x"), put(db, "d", "x")))
	check(t, db.Update(func(tx *store.Tx) error {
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
	check(t, errors.Join(put(db, "a", "x"), put(db, "m", "marked"), put(db, "z", "y"), db.Close()))
	file, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, bytes.ReplaceAll(file, []byte(`"marked"`), []byte(`"marred"`)), 0o600))

	db = open(t, path)
	check(t, db.Update(func(tx *store.Tx) error {
		var walked string
		for row, err := range words.Range(tx, store.Span{}) {
			walked += row.Key
			if damaged, ok := errors.AsType[*store.DamagedError](err); ok != (row.Key == "m") || ok && damaged.Key != "m" {
				t.Errorf("row %q came with error %v", row.Key, err)
			}
		}
		if walked != "amz" {
			t.Errorf("walked %q, want every row", walked)
		}
		return errors.Join(words.Put(tx, "m", "mended"), compare(tx, map[string]string{"a": "x", "m": "mended", "z": "y"}, store.Span{}))
	}))
}

func TestDroppedEntryReturnsWithTheNextPut(t *testing.T) {
	db := open(t, tempPath(t))
	check(t, put(db, "a", "x"))
	check(t, db.Update(func(tx *store.Tx) error {
		check(t, byValue.Drop(tx, store.Entry{Sort: "x", Key: "a"}))
		if _, err := byValue.Search(tx, "a"); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("Search after Drop = %v", err)
		}
		return errors.Join(words.Put(tx, "a", "x"), compare(tx, map[string]string{"a": "x"}, store.Span{}))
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
	check(t, errors.Join(put(db, "a", "x"), put(db, "a", "y")))
	if err := db.Update(func(tx *store.Tx) error { return words.Delete(tx, "a") }); !errors.Is(err, refusal) {
		t.Errorf("Delete = %v, want the watcher's error", err)
	}
	if want := []string{"-x", "xy", "y-"}; !slices.Equal(seen, want) {
		t.Errorf("saw %q, want %q", seen, want)
	}
	wantKeys(t, db, "a")
}

func TestKeysSortAsTheirValuesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Int64().Draw(t, "a"), rapid.Int64().Draw(t, "b")
		if cmp.Compare(store.IntKey(a), store.IntKey(b)) != cmp.Compare(a, b) || store.KeyInt(store.IntKey(a)+"tail") != a {
			t.Error("IntKey lost the order or the value")
		}
		p, key := string(rapid.SliceOfN(rapid.ByteMin(0xfe), 0, 2).Draw(t, "prefix")), string(rapid.SliceOf(rapid.ByteMin(0xfd)).Draw(t, "key"))
		if s := store.Prefix(p); (key >= s.From && (s.To == "" || key < s.To)) != strings.HasPrefix(key, p) {
			t.Errorf("Prefix(%q) is wrong about %q", p, key)
		}
	})
	now := time.Now()
	times := []time.Time{{}, time.Unix(-1, 0), now, now.Add(1), now.AddDate(1000, 0, 0)}
	for i, at := range times[:4] {
		if key := store.TimeKey(at); key >= store.TimeKey(times[i+1]) || !store.KeyTime(key+"tail").Equal(at) {
			t.Errorf("TimeKey lost the order or the value of %v", at)
		}
	}
}
