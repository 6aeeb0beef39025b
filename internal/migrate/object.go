package migrate

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/pager/pager/records/store"
)

// An object is a stored JSON object of an earlier format. A migration works on these,
// so that today's types need know nothing of how they used to be stored.
//
// The nil object stands for one that is absent: it has no fields, and ignores changes.
type object map[string]any

// rewriteObjects changes the JSON of each row of a table. The rows lose their index
// entries, until they are next written with their own type.
func rewriteObjects(tx *store.Tx, table string, change func(object)) error {
	return store.NewTable[object](table).Rewrite(tx, func(_ string, row *object) error {
		change(*row)
		return nil
	})
}

// UnmarshalJSON keeps numbers as they are written, since ids do not fit a float64.
func (o *object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(o))
}

// child returns the object under a key.
func (o object) child(key string) object { return asObject(o[key]) }

func asObject(value any) object {
	switch v := value.(type) {
	case object:
		return v
	case map[string]any:
		return v
	default:
		return nil
	}
}

// children returns the objects in the array or the map under a key.
func (o object) children(key string) []object {
	values, _ := o[key].([]any)
	values = slices.AppendSeq(slices.Clone(values), maps.Values(o.child(key)))
	var all []object
	for _, value := range values {
		all = append(all, asObject(value))
	}
	return all
}

// text returns the string under a key, or "".
func (o object) text(key string) string {
	s, _ := o[key].(string)
	return s
}

func (o object) set(key string, value any) {
	if o != nil {
		o[key] = value
	}
}

// rename gives a field another key.
func (o object) rename(from, to string) {
	if value, found := o[from]; found {
		delete(o, from)
		o[to] = value
	}
}

// group moves fields into a new object under a key, if there are any.
func (o object) group(key string, fields ...string) {
	grouped := object{}
	for _, field := range fields {
		if value, found := o[field]; found {
			delete(o, field)
			grouped[field] = value
		}
	}
	if len(grouped) > 0 {
		o[key] = grouped
	}
}

// translate replaces the string under a key, if the table has it.
func (o object) translate(key string, table map[string]string) {
	if to, found := table[o.text(key)]; found {
		o[key] = to
	}
}
