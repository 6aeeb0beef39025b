package store

import (
	"encoding/binary"
	"math"
	"strings"
	"time"
)

// MaxKey is the most bytes in a key, and in an index's sort string.
const MaxKey = 1024

// These keep a space's name and a key within one entry of a PostgreSQL index.
const (
	maxName  = 128 // of a table or an index
	maxZeros = 256 // in a sort string, beyond which they count twice against MaxKey
)

// A Span is the keys from From up to but not including To. An empty To means no
// end, so the zero Span is everything. Reverse walks the same keys backwards.
type Span struct {
	From, To string
	Reverse  bool
}

// Prefix returns the span of the keys that begin with p.
func Prefix(p string) Span {
	end := []byte(p)
	for len(end) > 0 && end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	if len(end) > 0 {
		end[len(end)-1]++
	}
	return Span{From: p, To: string(end)}
}

func (s Span) contains(key string) bool { return key >= s.From && (s.To == "" || key < s.To) }

// before reports whether a walk of s meets a before b.
func (s Span) before(a, b string) bool { return a != b && (a < b) != s.Reverse }

// past returns what is left of s after key, and false if nothing can be.
func (s Span) past(key string) (Span, bool) {
	if s.Reverse {
		s.To = key
		return s, key != ""
	}
	s.From = key + "\x00"
	return s, true
}

// IntKey returns 8 bytes that sort as n does.
func IntKey(n int64) string {
	var b [8]byte
	binary.BigEndian.PutUint64(b[:], uint64(n)^1<<63)
	return string(b[:])
}

// KeyInt reads the IntKey that key begins with. Missing bytes count as zero.
func KeyInt(key string) int64 {
	var b [8]byte
	copy(b[:], key)
	return int64(binary.BigEndian.Uint64(b[:]) ^ 1<<63)
}

// TimeKey returns 8 bytes that sort as t does, to the nanosecond. Times before
// 1678, such as the zero time, share the first key; those after 2262 the last.
func TimeKey(t time.Time) string {
	return IntKey(int64(t.Sub(time.Unix(0, 0)))) // Sub saturates where UnixNano wraps
}

// KeyTime reads the TimeKey that key begins with, in UTC. The first key reads as
// the zero time.
func KeyTime(key string) time.Time {
	n := KeyInt(key)
	if n == math.MinInt64 {
		return time.Time{}
	}
	return time.Unix(0, n).UTC()
}

// An index entry's key is its sort string, sortEnd, and the row's key. Zero bytes
// in the sort string are escaped, so that entries order by sort string first.
const sortEnd = "\x00\x01"

func escape(sort string) string   { return strings.ReplaceAll(sort, "\x00", "\x00\xff") }
func unescape(sort string) string { return strings.ReplaceAll(sort, "\x00\xff", "\x00") }
