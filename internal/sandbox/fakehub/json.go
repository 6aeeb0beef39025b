package fakehub

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// object is a JSON object on its way out.
type object map[string]any

// with adds fields to o and returns it.
func (o object) with(fields object) object {
	maps.Copy(o, fields)
	return o
}

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("fakehub: encode: %v", err))
	}
	return data
}

// orNull turns a zero value into JSON's null.
func orNull[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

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

func ifElse[T any](cond bool, yes, no T) T {
	if cond {
		return yes
	}
	return no
}

// record is what most things on GitHub have in common.
type record struct {
	id               int64
	created, updated time.Time
}

func (r *record) base() *record { return r }

// json starts the thing's object; kind is the prefix of its node id.
func (r *record) json(kind string) object {
	return identity(kind, r.id).with(object{"created_at": r.created, "updated_at": r.updated})
}

func (r *record) compare(other *record, field string) int {
	if field == "updated" {
		return cmp.Or(r.updated.Compare(other.updated), cmp.Compare(r.id, other.id))
	}
	return cmp.Compare(r.id, other.id)
}

func identity(kind string, id int64) object {
	return object{"id": id, "node_id": nodeID(kind, id)}
}

func nodeID(kind string, id int64) string { return fmt.Sprintf("%s_kw%x", kind, id) }

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func randomHex(digits int) string {
	b := make([]byte, digits/2)
	rand.Read(b)
	return hex.EncodeToString(b)
}

func newSHA() string { return randomHex(40) }

func newGUID() string {
	s := randomHex(32)
	return s[:8] + "-" + s[8:12] + "-" + s[12:16] + "-" + s[16:20] + "-" + s[20:]
}

// joinURL adds path segments to a URL.
func joinURL(url string, segments []any) string {
	return strings.Join(append([]string{url}, mapSlice(segments, toString)...), "/")
}

func toString[T any](v T) string { return fmt.Sprint(v) }
