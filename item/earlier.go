package item

import (
	"cmp"
	"slices"
	"strings"
)

// A thread keeps the comments that came before its newest, so that deleting one
// leaves the one before it waiting. The bound for each author keeps a spammer
// from pushing the others out.
const (
	keptComments          = 15
	keptCommentsPerAuthor = 5
)

// activityHolder is a [Activity] or an [Request].
type activityHolder interface {
	versioned
	activity() Activity
}

func (w Activity) activity() Activity { return w }

// outsiderComments returns the outsiders' comments, the newest first.
func (t Thread) outsiderComments() []Activity {
	if t.OutsiderComment.Verb == "" {
		return nil
	}
	return slices.Concat([]Activity{t.OutsiderComment}, t.EarlierComments)
}

// allRequests returns the asks with a key, the newest first.
func (t Thread) allRequests(key string) []Request {
	newest, asked := t.Requests[key]
	if !asked {
		return nil
	}
	return slices.Concat([]Request{newest}, t.EarlierRequests[key])
}

// mergeComments fills in the comments and asks of two threads, less those that
// t's texts show to be deleted.
func (t *Thread) mergeComments(a, b Thread) {
	if said := trimComments(*t, slices.Concat(a.outsiderComments(), b.outsiderComments())); len(said) > 0 {
		t.OutsiderComment = said[0]
		t.EarlierComments = append(t.EarlierComments, said[1:]...)
	}
	for key := range mergeMaps(a.Requests, b.Requests, latest) {
		asks := trimComments(*t, slices.Concat(a.allRequests(key), b.allRequests(key)))
		if len(asks) > 0 {
			t.Requests = with(t.Requests, key, asks[0])
		}
		if len(asks) > 1 {
			t.EarlierRequests = with(t.EarlierRequests, key, asks[1:])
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

// trimComments returns the words that are worth keeping, each once, the newest first.
func trimComments[T activityHolder](t Thread, words []T) (kept []T) {
	// Two empty reviews can share a version. Either may be deleted, so both are kept.
	order := func(a, b T) int {
		return cmp.Or(b.version().compare(a.version()), cmp.Compare(b.activity().Review, a.activity().Review))
	}
	slices.SortFunc(words, func(a, b T) int {
		if order(a, b) != 0 {
			return order(a, b)
		}
		return compareFacts(b, a)
	})
	words = slices.CompactFunc(words, func(a, b T) bool { return order(a, b) == 0 })
	byAuthor := map[string]int{}
	for _, w := range words {
		author := strings.ToLower(w.activity().By.Login)
		if t.isDeleted(w.activity()) || byAuthor[author] == keptCommentsPerAuthor {
			continue
		}
		byAuthor[author]++
		kept = append(kept, w)
		if len(kept) == keptComments || w.activity().Node == "" { // only a comment can be deleted, and uncover another
			break
		}
	}
	return kept
}

// isDeleted reports whether a word's comment is deleted. The empty review around
// comments on lines goes with any of them: those that remain speak for themselves.
func (t Thread) isDeleted(w Activity) bool {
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
