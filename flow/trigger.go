package flow

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/pager/pager/records/store"
)

// A Trigger starts a flow whose input is an In. [On] and [OnWrite] make them.
type Trigger[In any] struct{ trigger }

// A trigger has either an event and a filter, or watch.
type trigger struct {
	event shape
	where func(data json.RawMessage) (bool, error)
	watch func(e *Engine, d *definition, name string)
}

// On starts a flow with an event's data, if that passes every filter.
func On[T any](ev Event[T], where ...func(T) bool) Trigger[T] {
	return Trigger[T]{trigger{event: ev.shape(), where: func(data json.RawMessage) (bool, error) {
		if len(where) == 0 {
			return true, nil
		}
		v, err := decode[T]("the event's data", data)
		return err == nil && passes(v, where), err
	}}}
}

func passes[T any](v T, where []func(T) bool) bool {
	return !slices.ContainsFunc(where, func(wanted func(T) bool) bool { return !wanted(v) })
}

// A Write is one write to a table. Old is nil for a new row, New for a deleted one.
type Write[V any] struct {
	Key RowKey `json:"key"`
	Old *V     `json:"old,omitempty"`
	New *V     `json:"new,omitempty"`
}

// A RowKey is a row's key. Unlike a string, it keeps any bytes through JSON.
type RowKey string

// MarshalText escapes the key as a URL's path segment.
func (k RowKey) MarshalText() ([]byte, error) { return []byte(url.PathEscape(string(k))), nil }

// UnmarshalText reverses MarshalText.
func (k *RowKey) UnmarshalText(text []byte) error {
	key, err := url.PathUnescape(string(text))
	*k = RowKey(key)
	return err
}

// runKey is the row's key, escaped if it is not text.
func (k RowKey) runKey() string {
	if utf8.ValidString(string(k)) {
		return string(k)
	}
	return url.PathEscape(string(k))
}

// OnWrite starts a flow for each write to a table that passes every filter, in
// that write's transaction. The run has the row's key unless the flow has a Key.
func OnWrite[V any](table *store.Table[V], where ...func(Write[V]) bool) Trigger[Write[V]] {
	return Trigger[Write[V]]{trigger{watch: func(e *Engine, d *definition, name string) {
		table.Watch(e.db, name, func(tx *store.Tx, c store.Change[V]) error {
			w := Write[V]{RowKey(c.Key), c.Old, c.New}
			s, wanted := start{key: w.Key.runKey(), lineage: e.lineage}, true
			flaw := guard(func() (err error) {
				if wanted = passes(w, where); wanted {
					s.input, err = encode("the write", w)
				}
				return err
			})
			if !wanted {
				return nil
			}
			return e.trigger(tx, d, s, flaw)
		})
	}}}
}

// hear starts a flow, once, if one of its triggers wants the event.
func (e *Engine) hear(tx *store.Tx, d *definition, em emission) error {
	for _, t := range d.triggers {
		if t.event.name != em.name || slices.Contains(em.deaf, d.name) {
			continue
		}
		var wanted bool
		flaw := guard(func() (err error) { wanted, err = t.where(em.data); return err })
		if !wanted && flaw == nil {
			continue
		}
		s := start{input: em.data, key: em.key, event: em.name, lineage: em.lineage}
		if isEnd(em.name) {
			// So that a flow it starts or invokes cannot start it again by failing.
			s.lineage = append(slices.Clone(s.lineage), d.name)
		}
		return e.trigger(tx, d, s, flaw)
	}
	return nil
}

// trigger writes a start that nobody is there to hear an error from. One with a
// flaw, such as a filter that panics, becomes a failed run: it is not lost, and
// does not fail the write that caused it.
func (e *Engine) trigger(tx *store.Tx, d *definition, s start, flaw error) error {
	if flaw == nil {
		var described start
		described, flaw = d.prepare(s.input, s.key)
		s.key, s.priority = described.key, described.priority
	}
	if flaw != nil {
		if checkKey(s.key) != nil {
			s.key = ""
		}
		r, err := e.newRecord(tx, d, s)
		if err != nil {
			return err
		}
		if d.batchSize > 0 && r.Input != nil {
			r.Input = json.RawMessage("[" + string(r.Input) + "]")
		}
		return e.fail(tx, r, flaw)
	}
	id, err := e.start(tx, d, s)
	if id == "" && err == nil {
		tx.AfterCommit(func() { e.log.Warn("a start was dropped", "flow", d.name, "event", cmp.Or(s.event, "write")) })
	}
	return err
}
