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
	MaxState = 32 << 20 // everything that one run has saved
	MaxName  = 200      // the name of a flow, step, event or group
	MaxKey   = 512      // the key of a run or an event
)

// largeValue is the size from which a record's result goes through encodeWithField.
const largeValue = 1 << 10

// maxPooledBytes is the largest value after which a decoder is reused. A decoder keeps
// its buffer, so the pool must not hold one that has read a large value.
const maxPooledBytes = 64 << 10

// encode returns v as JSON, and checks that it can be stored and read back. what
// describes the value in errors.
func encode[T any](what string, v T) (json.RawMessage, error) {
	data, err := json.Marshal(&v)
	if err != nil {
		return nil, usageError("%s cannot be encoded as JSON, so use a type that can: %w", what, err)
	}
	if len(data) > MaxValue {
		const format = "%s has %d bytes, over the limit of %d: store it elsewhere and pass a reference"
		return nil, finalError(NameOutputTooLarge, format, what, len(data), MaxValue)
	}
	if nestedTooDeeply(data) {
		return nil, usageError("%s is nested too deeply to be stored as JSON: use a flatter type", what)
	}
	return data, nil
}

// nestedTooDeeply reports whether a value could not be read back once it is inside a
// record. Package json writes any depth, but reads only 10,000 levels.
func nestedTooDeeply(data []byte) bool {
	const (
		maxDepth    = 10_000
		recordDepth = 8 // more levels than any record puts around a value
	)
	// The number of brackets is a cheap upper bound on the depth.
	brackets := bytes.Count(data, []byte("[")) + bytes.Count(data, []byte("{"))
	if brackets <= maxDepth-recordDepth {
		return false
	}
	wrapped := slices.Concat(bytes.Repeat([]byte("["), recordDepth), data, bytes.Repeat([]byte("]"), recordDepth))
	return !json.Valid(wrapped)
}

// decode reverses encode. A number inside an interface becomes a json.Number, which
// keeps all of its digits.
func decode[T any](what string, data json.RawMessage) (T, error) {
	var v, zero T
	if text, isString := any(&v).(*string); isString && isPlainString(data) {
		*text = string(data[1 : len(data)-1])
		return v, nil
	}
	d := decoderPool.Get().(*pooledDecoder)
	d.source.Reset(data)
	if err := d.decoder.Decode(&v); err != nil {
		const format = "%s does not fit the type %v, so use a type that reads what was stored: %w"
		return zero, usageError(format, what, reflect.TypeFor[T](), err)
	}
	if len(data) <= maxPooledBytes {
		decoderPool.Put(d)
	}
	return v, nil
}

// isPlainString reports whether valid JSON is a string without escapes. Such a string
// can be copied, which is many times as fast as decoding it.
func isPlainString(data []byte) bool {
	quoted := len(data) >= 2 && data[0] == '"' && data[len(data)-1] == '"'
	return quoted && bytes.IndexByte(data, '\\') < 0
}

// encodeWithField encodes a record and adds a field that is valid JSON already.
// json.Marshal would check that field again, on the store's one writer.
func encodeWithField[T any](record *T, name string, value json.RawMessage) ([]byte, error) {
	object, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	unclosed := object[:len(object)-1] // no record is empty, so a comma may follow
	return slices.Concat(unclosed, []byte(`,"`+name+`":`), value, []byte("}")), nil
}

// A pooledDecoder is a JSON decoder together with its source. Decoders are reused,
// because creating one costs more than decoding a typical value.
type pooledDecoder struct {
	decoder *json.Decoder
	source  bytes.Reader
}

var decoderPool = sync.Pool{New: func() any {
	d := &pooledDecoder{}
	d.decoder = json.NewDecoder(&d.source)
	d.decoder.UseNumber()
	return d
}}

func checkName(what, name string) error {
	if name == "" || len(name) > MaxName || !utf8.ValidString(name) {
		return usageError("the name of %s must be 1 to %d bytes of UTF-8, not %.40q", what, MaxName, name)
	}
	return nil
}

func checkKey(key string) error {
	if len(key) > MaxKey || !utf8.ValidString(key) {
		return usageError("a key must be at most %d bytes of UTF-8, not %.40q (%d bytes)", MaxKey, key, len(key))
	}
	return nil
}
