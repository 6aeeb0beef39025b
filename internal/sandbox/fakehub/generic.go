package fakehub

import (
	"fmt"
	"slices"
	"strings"
)

// mapSlice converts a list. The result is never nil, so it encodes as [].
func mapSlice[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

// filter returns a new list of the items to keep.
func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// find returns the first match, or nil.
func find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

// ifElse is the conditional operator. Both values are always evaluated.
func ifElse[T any](cond bool, yes, no T) T {
	if cond {
		return yes
	}
	return no
}

// joinURL adds path segments to a URL.
func joinURL(url string, segments []any) string {
	return strings.Join(append([]string{url}, mapSlice(segments, toString)...), "/")
}

func toString[T any](v T) string { return fmt.Sprint(v) }
