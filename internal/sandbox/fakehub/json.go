package fakehub

import (
	"encoding/json"
	"fmt"
	"maps"
)

// object is a JSON object in a response or a webhook.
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
