package storetest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/pager/pager/records/store"
)

// A model is what a backend should hold: by space, then by key.
type model map[string]map[string]string

// randomText returns up to two bytes, from among those that need special care in a key.
func randomText() string {
	const alphabet = "\x00\x01a\xff"
	text := make([]byte, rand.IntN(3))
	for i := range text {
		text[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(text)
}

func readsMatchAMap(s suite) {
	backend := s.openBackend()
	want := model{"a": {}, "a/b": {}, "ab": {}} // the first name is a prefix of the others
	spaces := slices.Sorted(maps.Keys(want))
	for range 100 {
		edits := map[string]*string{}
		for range rand.IntN(12) {
			var value *string // nil deletes the key
			if rand.IntN(2) == 0 {
				value = new(randomText())
			}
			edits[randomText()] = value
		}
		space := spaces[rand.IntN(len(spaces))]
		s.commit(backend, want.edit(space, edits)...)

		span := store.Span{From: randomText(), To: randomText(), Reverse: rand.IntN(2) == 0}
		snapshot, err := backend.Read()
		s.noError(err)
		err = want.compare(snapshot, span)
		snapshot.Release()
		s.noError(err)

		tx, err := backend.Write()
		s.noError(err)
		err = want.compare(tx, span)
		tx.Release()
		s.noError(err)
	}
}

// edit applies edits to the model, and returns them as writes for a backend. An edit
// with a nil value deletes its key.
func (m model) edit(space string, edits map[string]*string) []store.Write {
	var writes []store.Write
	for _, key := range slices.Sorted(maps.Keys(edits)) {
		w := store.Write{Space: space, Key: key}
		if value := edits[key]; value != nil {
			m[space][key] = *value
			w.Value = []byte(*value)
		} else {
			delete(m[space], key)
		}
		writes = append(writes, w)
	}
	return writes
}

// compare checks a snapshot against the model. In each space it scans the span, and gets
// the span's From key.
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
		wantValue, exists := pairs[span.From]
		rightValue := string(value) == wantValue && (value != nil) == exists
		rightError := errors.Is(err, store.ErrNotFound) != exists
		if !rightValue || !rightError {
			return fmt.Errorf("Get(%q, %q) = %q, want %q: %w", space, span.From, value, wantValue, err)
		}
		got, err := drain(snapshot.Scan(space, span))
		if want := m.scan(space, span); err != nil || !slices.Equal(got, want) {
			return fmt.Errorf("Scan(%q, %#v) = %q, want %q: %w", space, span, got, want, err)
		}
	}
	return nil
}

func (m model) scan(space string, span store.Span) (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(m[space])) {
		beforeEnd := span.To == "" || key < span.To
		if key >= span.From && beforeEnd {
			pairs = append(pairs, key+"="+m[space][key])
		}
	}
	if span.Reverse {
		slices.Reverse(pairs)
	}
	return pairs
}

func longScansMissNothing(s suite) {
	backend := s.openBackend()
	want := model{"a": {}}
	edits := map[string]*string{}
	for i := range int64(1000) {
		edits[store.IntKey(i)] = new(fmt.Sprint(i))
	}
	s.commit(backend, want.edit("a", edits)...)
	snapshot, err := backend.Read()
	s.noError(err)
	defer snapshot.Release()
	s.noError(want.compare(snapshot, store.Span{}))
	s.noError(want.compare(snapshot, store.Span{From: store.IntKey(7), To: store.IntKey(900), Reverse: true}))

	up, down := snapshot.Scan("a", store.Span{}), snapshot.Scan("a", store.Span{Reverse: true})
	for i := range int64(100) {
		low, _, upErr := up()
		high, _, downErr := down()
		s.noError(errors.Join(upErr, downErr))
		if store.KeyInt(low) != i || store.KeyInt(high) != 999-i {
			s.Fatalf("two cursors that take turns are at %d and %d after %d", store.KeyInt(low), store.KeyInt(high), i)
		}
	}
}

func snapshotIgnoresLaterCommits(s suite) {
	backend := s.openBackend()
	before := model{"a": {}, "b": {}}
	s.commit(backend, before.edit("a", map[string]*string{"": new("old"), "gone": new("old")})...)
	snapshot, err := backend.Read()
	s.noError(err)
	defer snapshot.Release()
	s.commit(backend, store.Write{Space: "a", Value: []byte("new")}, store.Write{Space: "a", Key: "gone"}, store.Write{Space: "b", Value: []byte("new")})
	s.noError(before.compare(snapshot, store.Span{}))
}

func largestKeysAndALargeValueFit(s suite) {
	// Random bytes cannot be compressed, so they take their full size in the backend.
	noise := func(n int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = byte(rand.Uint32())
		}
		return strings.NewReplacer("\x00", "0", "/", "1").Replace(string(b))
	}
	key := noise(store.MaxKey)
	sort := strings.Repeat("\x00", 256) + noise(store.MaxKey-256)
	value := strings.Repeat("v", 1<<20)
	index := store.NewIndex(noise(128), func(string) (string, bool) { return sort, true })
	table := store.NewTable(noise(128), index)
	db := s.openDB()
	s.noError(db.Update(func(tx *store.Tx) error { return table.Put(tx, key, value) }))
	s.noError(db.View(func(tx *store.Tx) error {
		got, err := table.Get(tx, key)
		listed, listErr := index.Search(tx, key)
		if got != value || listed != sort {
			s.Errorf("read back a value of %d bytes, listed under %d bytes", len(got), len(listed))
		}
		return errors.Join(err, listErr)
	}))
}

func oneWriterAtATimeAndCommitsLast(s suite) {
	db := s.openDB()
	s.noError(increment(db))
	_, err := s.place.Open()
	s.wantErrorIs("a second Open", err, store.ErrLocked)
	s.noError(db.Close())
	s.wantErrorIs("View after Close", db.View(func(*store.Tx) error { return nil }), store.ErrClosed)
	if n := s.readTotal(s.openDB()); n != 1 {
		s.Errorf("%d commits are there after reopening, want 1", n)
	}
}
