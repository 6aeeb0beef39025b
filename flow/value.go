package flow

import (
	"bytes"
	"encoding/json"
	"math"
	"sync"
	"time"
	"unicode/utf8"
)

// Limits, in bytes. Values are measured as JSON.
const (
	MaxValue = 4 << 20  // an input, a result, progress or an event's data
	MaxState = 32 << 20 // all that one run has saved
	MaxName  = 200      // the name of a flow, step, event or group
	MaxKey   = 512      // the key of a run or an event
)

func encode[T any](what string, v T) (json.RawMessage, error) {
	data, err := json.Marshal(&v)
	if err != nil {
		return nil, misuse("%s cannot be encoded as JSON, so use a type that can: %w", what, err)
	}
	if len(data) > MaxValue {
		return nil, final(NameOutputTooLarge, "%s has %d bytes, over the limit of %d: store it elsewhere and pass a reference", what, len(data), MaxValue)
	}
	return data, nil
}

// decode gives a number inside an interface as a json.Number, which keeps all
// of its digits.
func decode[T any](what string, data json.RawMessage) (T, error) {
	var v, zero T
	d := decoders.Get().(*decoder)
	d.source.Reset(data)
	if err := d.Decode(&v); err != nil {
		return zero, misuse("%s does not fit the type %T, so use a type that reads what was stored: %w", what, v, err)
	}
	if len(data) <= 64<<10 { // or the pool would hold on to its buffer
		decoders.Put(d)
	}
	return v, nil
}

// A decoder is kept for reuse: making one costs more than most values do to decode.
type decoder struct {
	*json.Decoder
	source bytes.Reader
}

var decoders = sync.Pool{New: func() any {
	d := &decoder{}
	d.Decoder = json.NewDecoder(&d.source)
	d.UseNumber()
	return d
}}

func checkName(of, name string) error {
	if name == "" || len(name) > MaxName || !utf8.ValidString(name) {
		return misuse("the name of %s must be 1 to %d bytes of UTF-8, not %.40q", of, MaxName, name)
	}
	return nil
}

func checkKey(key string) error {
	if len(key) > MaxKey || !utf8.ValidString(key) {
		return misuse("a key must be at most %d bytes of UTF-8, not %.40q (%d bytes)", MaxKey, key, len(key))
	}
	return nil
}

// An instant is a time as stored: nanoseconds since 1970, or 0 for none.
type instant int64

const never = instant(math.MaxInt64)

func now() instant { return instant(time.Now().UnixNano()) }

// instantOf saturates, so that a time centuries away stays far away.
func instantOf(t time.Time) instant { return instant(t.Sub(time.Unix(0, 0))) }

func (i instant) add(d time.Duration) instant { return instantOf(time.Unix(0, int64(i)).Add(d)) }

func (i instant) time() time.Time {
	if i == 0 {
		return time.Time{}
	}
	return time.Unix(0, int64(i)).UTC()
}
