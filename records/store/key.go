package store

import (
	"encoding/binary"
	"math"
	"time"
)

// MaxKey is the greatest length in bytes of a row's key, and of a sort key in an index.
const MaxKey = 1024

// Together with MaxKey, these limits let a space's name and a key fit in one entry of a
// PostgreSQL index.
const (
	// maxNameBytes limits the name of a table or an index.
	maxNameBytes = 128
	// freeZeroBytes is how many zero bytes in a sort key count once against MaxKey. Further
	// ones count twice, because escaping makes each take two bytes.
	freeZeroBytes = 256
)

// A Span is the keys from From up to but not including To. An empty To means no end, so
// the zero Span has all keys. Reverse visits the same keys backwards.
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

func (s Span) contains(key string) bool {
	beforeEnd := s.To == "" || key < s.To
	return key >= s.From && beforeEnd
}

// before reports whether a comes before b in the direction of s.
func (s Span) before(a, b string) bool {
	if s.Reverse {
		return a > b
	}
	return a < b
}

// after returns the part of s that comes after key, in the direction of s. It returns
// false if no key can come after it.
func (s Span) after(key string) (Span, bool) {
	if s.Reverse {
		s.To = key
		return s, key != ""
	}
	s.From = key + "\x00"
	return s, true
}

// signBit is flipped in a key, so that negative numbers sort before positive ones.
const signBit = 1 << 63

// IntKey returns 8 bytes that sort as n does.
func IntKey(n int64) string {
	var b [8]byte
	binary.BigEndian.PutUint64(b[:], uint64(n)^signBit)
	return string(b[:])
}

// KeyInt reads the IntKey that key begins with. Missing bytes count as zero.
func KeyInt(key string) int64 {
	var b [8]byte
	copy(b[:], key)
	return int64(binary.BigEndian.Uint64(b[:]) ^ signBit)
}

// TimeKey returns 8 bytes that sort as t does, to the nanosecond. All times before 1678,
// such as the zero time, get the lowest key. All times after 2262 get the highest.
func TimeKey(t time.Time) string {
	return IntKey(int64(t.Sub(time.Unix(0, 0)))) // unlike UnixNano, Sub does not overflow
}

// KeyTime reads the TimeKey that key begins with, in UTC. The lowest key reads as
// the zero time.
func KeyTime(key string) time.Time {
	n := KeyInt(key)
	if n == math.MinInt64 {
		return time.Time{}
	}
	return time.Unix(0, n).UTC()
}
