package item

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"time"
)

// This file has the helpers from which each kind builds its merge. A merge of facts from
// GitHub must give the same result in any order, and however often a fact is repeated.

// latest returns the newer fact.
func latest[T versioned](a, b T) T {
	if compareFacts(a, b) < 0 {
		return b
	}
	return a
}

// compareFacts orders facts by version. If the versions are equal, the fact with the
// longer JSON is the greater, so that the order of arrival never decides.
func compareFacts[T versioned](a, b T) int {
	if order := a.version().compare(b.version()); order != 0 {
		return order
	}
	if reflect.DeepEqual(&a, &b) { // the usual tie is between two zero values, and this is quicker than JSON
		return 0
	}
	x, y := encode(a), encode(b)
	return cmp.Or(cmp.Compare(len(x), len(y)), bytes.Compare(x, y))
}

// encode returns the JSON of one of this package's own values, which always encode.
func encode[T any](v T) []byte {
	b, _ := json.Marshal(v)
	return b
}

// mergeOptional merges two facts of which either may be nil. A fact that stands alone
// is merged with itself, so that it is trimmed as it would be by any other merge.
func mergeOptional[T any](a, b *T, merge func(T, T) T) *T {
	switch {
	case a == nil && b == nil:
		return nil
	case a == nil:
		a = b
	case b == nil:
		b = a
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
