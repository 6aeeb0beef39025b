package item

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"
)

// A Version orders the facts of one subject; the greater is the newer.
type Version [3]int64

func (r Version) compare(other Version) int { return slices.Compare(r[:], other[:]) }
func (r Version) after(other Version) bool  { return r.compare(other) > 0 }

// A Stamp ranks a fact by GitHub's clock, which counts whole seconds.
type Stamp struct {
	At time.Time `json:"at,omitzero"`
	// Seq orders facts within one second: [SeqFirst], [SeqChange], a comment's
	// id, or the result of [SeqRead].
	Seq int64 `json:"seq,omitempty"`
}

// The values of [Stamp.Seq] for what webhooks say.
const (
	SeqFirst  = 0 // nothing can come before an opening
	SeqChange = 1
	SeqEnd    = 2 // until GitHub has been asked, an end beats a change in the same second
	SeqGone   = math.MaxInt64
)

// SeqRead is the [Stamp.Seq] of what GitHub answered when asked at the given
// time. It beats every webhook of the same second, and every earlier answer.
func SeqRead(at time.Time) int64 { return at.UnixNano() }

func (s Stamp) version() Version {
	if s.At.IsZero() {
		return Version{0, s.Seq}
	}
	return Version{s.At.Unix(), s.Seq}
}

func (s Stamp) after(other Stamp) bool { return s.version().after(other.version()) }

// ties reports whether time cannot tell which of two facts came first.
func (s Stamp) ties(other Stamp) bool {
	return s.At.Equal(other.At) && s.Seq != SeqFirst && other.Seq != SeqFirst
}

type versioned interface{ version() Version }

// latest returns the newer fact.
func latest[T versioned](a, b T) T {
	if compareFacts(a, b) < 0 {
		return b
	}
	return a
}

// compareFacts orders facts by rank. Between two of one rank the one that says
// more is the greater, so that the order of arrival never decides.
func compareFacts[T versioned](a, b T) int {
	order := a.version().compare(b.version())
	if order != 0 || reflect.DeepEqual(&a, &b) { // most ties are between two that are absent
		return order
	}
	x, y := encode(a), encode(b)
	return cmp.Or(cmp.Compare(len(x), len(y)), bytes.Compare(x, y))
}

// encode is for comparing this package's own plain values, which always encode.
func encode[T any](v T) []byte {
	b, _ := json.Marshal(v)
	return b
}

// mergeSet merges two optional facts. One that stands alone is merged with
// itself, which trims it as any other merge would.
func mergeSet[T any](a, b *T, merge func(T, T) T) *T {
	a, b = cmp.Or(a, b), cmp.Or(b, a)
	if a == nil {
		return nil
	}
	return new(merge(*a, *b))
}

// mergeMaps returns the union of two maps, merging the values of shared keys.
func mergeMaps[K comparable, V any](a, b map[K]V, merge func(V, V) V) map[K]V {
	if len(a)+len(b) == 0 {
		return nil
	}
	union := make(map[K]V, len(a)+len(b))
	maps.Copy(union, a)
	for k, v := range b {
		if old, ok := union[k]; ok {
			v = merge(old, v)
		}
		union[k] = v
	}
	return union
}

// keepNewest drops all but the n greatest ids from m.
func keepNewest[V any](m map[int64]V, n int) map[int64]V {
	for len(m) > n {
		delete(m, slices.Min(slices.Collect(maps.Keys(m))))
	}
	return m
}

// last returns the last n elements of s.
func last[T any](s []T, n int) []T { return s[max(0, len(s)-n):] }

func laterTime(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
