package flow

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/pager/pager/records/store"
)

// A Trigger starts a flow whose input is an In. [On] and [OnWrite] make triggers.
type Trigger[In any] struct{ untyped trigger }

// A trigger is a Trigger without its type parameter. On sets event and filter, and
// OnWrite sets watchTable.
type trigger struct {
	event      eventType
	filter     func(data json.RawMessage) (bool, error)
	watchTable func(e *Engine, d *definition, watchName string)
}

// On starts a flow with an event's data, if the data passes every filter.
func On[T any](ev Event[T], where ...func(T) bool) Trigger[T] {
	filter := func(data json.RawMessage) (bool, error) {
		if len(where) == 0 {
			return true, nil
		}
		v, err := decode[T]("the event's data", data)
		if err != nil {
			return false, err
		}
		return matchesAll(v, where), nil
	}
	return Trigger[T]{untyped: trigger{event: ev.eventType(), filter: filter}}
}

func matchesAll[T any](v T, filters []func(T) bool) bool {
	for _, matches := range filters {
		if !matches(v) {
			return false
		}
	}
	return true
}

// A Write is one write to a table. Old is nil for a new row, New for a deleted one.
type Write[V any] struct {
	Key RowKey `json:"key"`
	Old *V     `json:"old,omitempty"`
	New *V     `json:"new,omitempty"`
}

// A RowKey is a row's key. Unlike a string, it survives JSON even if it is not UTF-8.
type RowKey string

// MarshalText escapes the key as a URL's path segment.
func (k RowKey) MarshalText() ([]byte, error) { return []byte(url.PathEscape(string(k))), nil }

// UnmarshalText reverses MarshalText.
func (k *RowKey) UnmarshalText(text []byte) error {
	key, err := url.PathUnescape(string(text))
	*k = RowKey(key)
	return err
}

// runKey returns the row's key as the key of a run. It is escaped if it is not UTF-8.
func (k RowKey) runKey() string {
	if utf8.ValidString(string(k)) {
		return string(k)
	}
	return url.PathEscape(string(k))
}

// OnWrite starts a flow for each write to a table that passes every filter, in
// that write's transaction. The run has the row's key unless the flow has a Key.
func OnWrite[V any](table *store.Table[V], where ...func(Write[V]) bool) Trigger[Write[V]] {
	watchTable := func(e *Engine, d *definition, watchName string) {
		table.Watch(e.db, watchName, func(tx *store.Tx, c store.Change[V]) error {
			w := Write[V]{Key: RowKey(c.Key), Old: c.Old, New: c.New}
			return startForWrite(e, tx, d, w, where)
		})
	}
	return Trigger[Write[V]]{untyped: trigger{watchTable: watchTable}}
}

// startForWrite starts a run for a write, if the write passes the filters.
func startForWrite[V any](e *Engine, tx *store.Tx, d *definition, w Write[V], filters []func(Write[V]) bool) error {
	req := startRequest{key: w.Key.runKey(), origin: e.transactOrigin}
	var matched bool
	err := catchPanic(func() (err error) {
		matched = matchesAll(w, filters)
		if matched {
			req.input, err = encode("the write", w)
		}
		return err
	})
	if err != nil {
		return e.createFailedRun(tx, d, req, err)
	}
	if !matched {
		return nil
	}
	return e.startFromTrigger(tx, d, req)
}

// startIfTriggered starts one run of a flow if any of its triggers matches the event.
func (e *Engine) startIfTriggered(tx *store.Tx, d *definition, event emitRequest) error {
	if slices.Contains(event.skipFlows, d.name) {
		return nil
	}
	for _, t := range d.triggers {
		if t.event.name != event.name {
			continue
		}
		var matched bool
		filterErr := catchPanic(func() (err error) {
			matched, err = t.filter(event.data)
			return err
		})
		if !matched && filterErr == nil {
			continue
		}
		req := startRequest{input: event.data, key: event.key, event: event.name, origin: event.origin}
		if isEndEvent(event.name) {
			// If this run starts another that fails, that failure must not start this
			// flow again.
			req.origin.lineage = append(slices.Clone(req.origin.lineage), d.name)
		}
		if filterErr != nil {
			return e.createFailedRun(tx, d, req, filterErr)
		}
		return e.startFromTrigger(tx, d, req)
	}
	return nil
}

// startFromTrigger finds the key and priority for a triggered start, and stores it.
func (e *Engine) startFromTrigger(tx *store.Tx, d *definition, req startRequest) error {
	decoded, err := d.newRequest(req.input, req.key)
	req.key = decoded.key
	req.priority = decoded.priority
	if err != nil {
		return e.createFailedRun(tx, d, req, err)
	}
	return e.startOrLogDrop(tx, d, req, cmp.Or(req.event, "write"))
}

// startOrLogDrop stores a start that has no caller to return ErrDropped to.
func (e *Engine) startOrLogDrop(tx *store.Tx, d *definition, req startRequest, source string) error {
	id, err := e.startRun(tx, d, req)
	if err != nil {
		return err
	}
	if id == "" {
		tx.AfterCommit(func() { e.log.Warn("a start was dropped", "flow", d.name, "event", source) })
	}
	return nil
}

// createFailedRun stores a failed run for a triggered start that went wrong, for example
// because a filter panicked. There is no caller to return the error to, and it must not
// fail the emit or the write that set off the trigger. As a failed run it stays visible.
func (e *Engine) createFailedRun(tx *store.Tx, d *definition, req startRequest, cause error) error {
	if checkKey(req.key) != nil {
		req.key = ""
	}
	r, err := e.newRunRecord(tx, d, req)
	if err != nil {
		return err
	}
	if d.batchSize > 0 && r.Input != nil {
		r.Input = jsonArray(r.Input) // a batch of one, so that the run can be retried
	}
	return e.failRun(tx, r, cause)
}
