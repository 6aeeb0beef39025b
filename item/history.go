package item

import (
	"slices"
	"strings"
)

// A thread keeps the comments that came before its newest, so that deleting one
// leaves the one before it waiting. The bound for each author keeps a spammer
// from pushing the others out.
const (
	keptWords      = 15
	keptWordsOfOne = 5
)

// spoken is a [Word] or an [Ask].
type spoken interface {
	ranked
	word() Word
}

func (w Word) word() Word { return w }

// allSaid returns the outsiders' comments, the newest first.
func (t Thread) allSaid() []Word {
	if t.Said.Verb == "" {
		return nil
	}
	return slices.Concat([]Word{t.Said}, t.EarlierSaid)
}

// allAsks returns the asks with a key, the newest first.
func (t Thread) allAsks(key string) []Ask {
	newest, asked := t.Asks[key]
	if !asked {
		return nil
	}
	return slices.Concat([]Ask{newest}, t.EarlierAsks[key])
}

// mergeHistory fills in the comments and asks of two threads, less those that
// t's texts show to be deleted.
func (t *Thread) mergeHistory(a, b Thread) {
	if said := history(*t, slices.Concat(a.allSaid(), b.allSaid())); len(said) > 0 {
		t.Said = said[0]
		t.EarlierSaid = append(t.EarlierSaid, said[1:]...)
	}
	for key := range mergeMaps(a.Asks, b.Asks, latest) {
		asks := history(*t, slices.Concat(a.allAsks(key), b.allAsks(key)))
		if len(asks) > 0 {
			t.Asks = with(t.Asks, key, asks[0])
		}
		if len(asks) > 1 {
			t.EarlierAsks = with(t.EarlierAsks, key, asks[1:])
		}
	}
}

// with sets a key in a map that may be nil.
func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

// history returns the words that are worth keeping, each once, the newest first.
func history[T spoken](t Thread, words []T) (kept []T) {
	slices.SortFunc(words, func(a, b T) int { return compareFacts(b, a) })
	words = slices.CompactFunc(words, func(a, b T) bool { return a.rank() == b.rank() })
	byAuthor := map[string]int{}
	for _, w := range words {
		author := strings.ToLower(w.word().By.Login)
		if t.isDeleted(w.word()) || byAuthor[author] == keptWordsOfOne {
			continue
		}
		byAuthor[author]++
		kept = append(kept, w)
		if len(kept) == keptWords || w.word().Node == "" { // only a comment can be deleted, and uncover another
			break
		}
	}
	return kept
}

// isDeleted reports whether a word's comment is deleted. The empty review around
// comments on lines goes with any of them: those that remain speak for themselves.
func (t Thread) isDeleted(w Word) bool {
	if w.isComment() {
		return t.Texts[w.Seq].State == TextDeleted
	}
	if w.Review == 0 {
		return false
	}
	for _, text := range t.Texts {
		if text.Review == w.Review {
			return true
		}
	}
	return false
}
