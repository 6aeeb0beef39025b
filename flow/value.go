package flow

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"sync"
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
	if tooDeep(data) {
		return nil, misuse("%s is nested too deeply to be stored as JSON: use a flatter type", what)
	}
	return data, nil
}

// tooDeep reports whether a value could not be read back from inside a record.
// Package json writes any depth, but reads only 10,000 levels.
func tooDeep(data []byte) bool {
	const readable, wrappers = 10_000, 8
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= readable-wrappers {
		return false
	}
	return !json.Valid(slices.Concat(bytes.Repeat([]byte("["), wrappers), data, bytes.Repeat([]byte("]"), wrappers)))
}

// decode gives a number inside an interface as a json.Number, which keeps all
// of its digits.
func decode[T any](what string, data json.RawMessage) (T, error) {
	var v, zero T
	d := decoders.Get().(*decoder)
	d.source.Reset(data)
	if err := d.Decode(&v); err != nil {
		return zero, misuse("%s does not fit the type %v, so use a type that reads what was stored: %w", what, reflect.TypeFor[T](), err)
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
