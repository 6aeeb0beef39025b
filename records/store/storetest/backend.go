package storetest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/pager/pager/records/store"
)

// A model is what a backend should hold: by space, then by key.
type model map[string]map[string]string

func readsMatchAMap(s suite) {
	backend := s.backend()
	want := model{"a": {}, "a/b": {}, "ab": {}} // one name begins the others
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte("\x00\x01a\xff")), 0, 2), func(b []byte) string { return string(b) })
	rapid.Check(s.T, func(t *rapid.T) {
		space := rapid.SampledFrom(slices.Sorted(maps.Keys(want))).Draw(t, "space")
		edits := rapid.MapOf(text, rapid.Ptr(text, true)).Draw(t, "edits")
		span := store.Span{From: text.Draw(t, "from"), To: text.Draw(t, "to"), Reverse: rapid.Bool().Draw(t, "reverse")}
		s.commit(backend, want.edit(space, edits)...)

		snapshot, err := backend.Read()
		s.check(err)
		err = want.compare(snapshot, span)
		snapshot.Release()
		tx, writeErr := backend.Write()
		s.check(writeErr)
		defer tx.Release()
		if err := errors.Join(err, want.compare(tx, span)); err != nil {
			t.Fatal(err)
		}
	})
}

// edit sets keys, or deletes those with no value, and returns the same as writes.
func (m model) edit(space string, edits map[string]*string) (writes []store.Write) {
	for _, key := range slices.Sorted(maps.Keys(edits)) {
		w := store.Write{Space: space, Key: key}
		if delete(m[space], key); edits[key] != nil {
			m[space][key], w.Value = *edits[key], []byte(*edits[key])
		}
		writes = append(writes, w)
	}
	return writes
}

func (m model) compare(snapshot store.Snapshot, span store.Span) error {
	spaces, err := snapshot.Spaces()
	if err != nil || !slices.IsSorted(spaces) {
		return fmt.Errorf("Spaces() = %q: %w", spaces, err)
	}
	for space, pairs := range m {
		if len(pairs) > 0 && !slices.Contains(spaces, space) {
			return fmt.Errorf("Spaces() = %q, without %q", spaces, space)
		}
		value, err := snapshot.Get(space, span.From)
		if want, ok := pairs[span.From]; string(value) != want || ok != (value != nil) || ok == errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("Get(%q, %q) = %q, want %q: %w", space, span.From, value, want, err)
		}
		got, err := drain(snapshot.Scan(space, span))
		if want := m.scan(space, span); err != nil || !slices.Equal(got, want) {
			return fmt.Errorf("Scan(%q) = %q, want %q: %w", space, got, want, err)
		}
	}
	return nil
}

func (m model) scan(space string, span store.Span) (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(m[space])) {
		if key >= span.From && (span.To == "" || key < span.To) {
			pairs = append(pairs, key+"="+m[space][key])
		}
	}
	if span.Reverse {
		slices.Reverse(pairs)
	}
	return pairs
}

func longScansMissNothing(s suite) {
	backend, want, edits := s.backend(), model{"a": {}}, map[string]*string{}
	for i := range int64(1000) {
		edits[store.IntKey(i)] = new(fmt.Sprint(i))
	}
	s.commit(backend, want.edit("a", edits)...)
	snapshot, err := backend.Read()
	s.check(err)
	defer snapshot.Release()
	s.check(want.compare(snapshot, store.Span{}))
	s.check(want.compare(snapshot, store.Span{From: store.IntKey(7), To: store.IntKey(900), Reverse: true}))

	up, down := snapshot.Scan("a", store.Span{}), snapshot.Scan("a", store.Span{Reverse: true})
	for i := range int64(100) {
		low, _, upErr := up()
		high, _, downErr := down()
		if s.check(errors.Join(upErr, downErr)); store.KeyInt(low) != i || store.KeyInt(high) != 999-i {
			s.Fatalf("two cursors that take turns are at %d and %d after %d", store.KeyInt(low), store.KeyInt(high), i)
		}
	}
}

func snapshotIgnoresLaterCommits(s suite) {
	backend, before := s.backend(), model{"a": {}, "b": {}}
	s.commit(backend, before.edit("a", map[string]*string{"": new("old"), "gone": new("old")})...)
	snapshot, err := backend.Read()
	s.check(err)
	defer snapshot.Release()
	s.commit(backend, store.Write{Space: "a", Value: []byte("new")}, store.Write{Space: "a", Key: "gone"}, store.Write{Space: "b", Value: []byte("new")})
	s.check(before.compare(snapshot, store.Span{}))
}

func largestKeysAndALargeValueFit(s suite) {
	noise := func(n int) string { // which cannot be compressed
		b := make([]byte, n)
		rand.Read(b)
		return strings.NewReplacer("\x00", "0", "/", "1").Replace(string(b))
	}
	key, sort, value := noise(store.MaxKey), strings.Repeat("\x00", 256)+noise(store.MaxKey-256), strings.Repeat("v", 1<<20)
	index := store.NewIndex(noise(128), func(string) (string, bool) { return sort, true })
	table, db := store.NewTable(noise(128), index), s.db()
	s.check(db.Update(func(tx *store.Tx) error { return table.Put(tx, key, value) }))
	s.check(db.View(func(tx *store.Tx) error {
		got, err := table.Get(tx, key)
		listed, listErr := index.Search(tx, key)
		if got != value || listed != sort {
			s.Errorf("read back a value of %d bytes, listed under %d bytes", len(got), len(listed))
		}
		return errors.Join(err, listErr)
	}))
}

func oneWriterAtATimeAndCommitsLast(s suite) {
	db := s.db()
	s.check(count(db))
	_, err := s.Open()
	s.is("a second Open", err, store.ErrLocked)
	s.check(db.Close())
	s.is("View after Close", db.View(func(*store.Tx) error { return nil }), store.ErrClosed)
	if n := s.counted(s.db()); n != 1 {
		s.Errorf("%d commits are there after reopening, want 1", n)
	}
}
