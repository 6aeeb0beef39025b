package item

import (
	"cmp"
	"slices"
	"strings"
)

// A thread remembers the comments before its newest one, so that deleting the newest
// leaves the one before it waiting. It keeps one such list for the outsiders' comments,
// and one for each key of [Thread.Requests].
//
// A deleted comment keeps its place in the list, and counts towards these limits. If it
// gave up its place, what is kept would depend on whether the deletion arrived before
// or after the list was full.
const (
	keptComments          = 15
	keptCommentsPerAuthor = 5 // so that a spammer cannot push the others out
)

// listEntry is an element of such a list: an [Activity] or a [Request].
type listEntry[T any] interface {
	versioned
	activity() Activity
	markedDeleted() T
}

func (a Activity) activity() Activity { return a }

func (a Activity) markedDeleted() Activity {
	a.Deleted = true
	return a
}

func (r Request) markedDeleted() Request {
	r.Deleted = true
	return r
}

// outsiderComments returns all the outsiders' comments that are kept, deleted ones too.
func (t Thread) outsiderComments() []Activity {
	if t.OutsiderComment.Verb == "" {
		return t.EarlierComments
	}
	return slices.Concat([]Activity{t.OutsiderComment}, t.EarlierComments)
}

// requestsWithKey returns all the requests with a key that are kept, deleted ones too.
func (t Thread) requestsWithKey(key string) []Request {
	newest, found := t.Requests[key]
	if !found {
		return t.EarlierRequests[key]
	}
	return slices.Concat([]Request{newest}, t.EarlierRequests[key])
}

// mergeComments gives t the comments and requests of a and b. t must already have
// the merged texts, which tell what has been deleted.
func (t *Thread) mergeComments(a, b Thread) {
	comments := trimList(*t, slices.Concat(a.outsiderComments(), b.outsiderComments()))
	t.OutsiderComment, t.EarlierComments = splitNewest(comments)

	requests := map[string][]Request{}
	for _, from := range []Thread{a, b} {
		for key, newest := range from.Requests {
			requests[key] = append(requests[key], newest)
		}
		for key, earlier := range from.EarlierRequests {
			requests[key] = append(requests[key], earlier...)
		}
	}
	for key, list := range requests {
		newest, earlier := splitNewest(trimList(*t, list))
		if newest.Verb != "" {
			t.Requests = withEntry(t.Requests, key, newest)
		}
		if len(earlier) > 0 {
			t.EarlierRequests = withEntry(t.EarlierRequests, key, earlier)
		}
	}
}

// withEntry sets a key in a map that may be nil.
func withEntry[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

// splitNewest takes the first entry that is not deleted out of a list. It returns the
// zero value if all are deleted.
func splitNewest[T listEntry[T]](list []T) (newest T, others []T) {
	i := slices.IndexFunc(list, func(entry T) bool { return !entry.activity().Deleted })
	if i < 0 {
		return newest, list
	}
	return list[i], slices.Concat(list[:i], list[i+1:])
}

// trimList marks the deleted entries, and returns those that fit the limits, each
// once, the newest first. It changes the list that it is given.
func trimList[T listEntry[T]](t Thread, list []T) []T {
	for i, entry := range list {
		if t.isDeleted(entry.activity()) {
			list[i] = entry.markedDeleted()
		}
	}
	var kept []T
	perAuthor := map[string]int{}
	for _, entry := range sortedAndUnique(list) {
		activity := entry.activity()
		if activity.Node == "" {
			// It is not a comment, so it is never deleted, and nothing older will be needed.
			return append(kept, entry)
		}
		author := strings.ToLower(activity.By.Login)
		if perAuthor[author] == keptCommentsPerAuthor {
			continue
		}
		perAuthor[author]++
		kept = append(kept, entry)
		if len(kept) == keptComments {
			break
		}
	}
	return kept
}

// sortedAndUnique sorts a list in place, the newest first. Of several copies of one
// entry it keeps the one that says most, such as that it is deleted.
func sortedAndUnique[T listEntry[T]](list []T) []T {
	// Two empty reviews can have the same version, so the review's id is compared too.
	newestFirst := func(a, b T) int {
		return cmp.Or(b.version().compare(a.version()), cmp.Compare(b.activity().Review, a.activity().Review))
	}
	slices.SortFunc(list, func(a, b T) int {
		if order := newestFirst(a, b); order != 0 {
			return order
		}
		return compareFacts(b, a)
	})
	return slices.CompactFunc(list, func(a, b T) bool { return newestFirst(a, b) == 0 })
}

// isDeleted reports whether the thread's texts show that an activity was deleted.
//
// GitHub puts an empty review around comments on lines. That review counts as deleted
// once any of its comments is. The remaining comments are in the list themselves.
func (t Thread) isDeleted(a Activity) bool {
	if a.isComment() {
		return t.Texts[a.Seq].State == TextDeleted
	}
	if a.Review == 0 {
		return false
	}
	for _, text := range t.Texts {
		if text.Review == a.Review {
			return true
		}
	}
	return false
}
