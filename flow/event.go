package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/pager/pager/records/store"
)

// An Event declares a name and the type of its data. It has no state, so it can be
// a package-level variable. An Event[json.RawMessage] takes data of any shape.
type Event[T any] struct {
	name   string
	checks []func(T) error
}

// An AnyEvent is an [Event] of any type.
type AnyEvent interface {
	Name() string
	shape() shape
}

// NewEvent declares an event. Data that fails a check is refused when emitted.
func NewEvent[T any](name string, checks ...func(T) error) Event[T] {
	return Event[T]{name, checks}
}

// Name returns the event's name.
func (ev Event[T]) Name() string { return ev.name }

// Emit emits the event about a key, and returns once that is durable. The same
// write stops the runs that it stops, wakes those that wait for it, and starts
// those that it triggers, in that order. Inside a flow or a step it happens once,
// as [Flow.Start] does.
func (ev Event[T]) Emit(ctx context.Context, e *Engine, key string, data T) error {
	em, err := ev.emission(e, key, data)
	if err != nil {
		return err
	}
	return e.emitOnce(ctx, em)
}

// EmitIn is Emit inside the caller's Update: it happens if that commits.
func (ev Event[T]) EmitIn(e *Engine, tx *store.Tx, key string, data T) error {
	em, err := ev.emission(e, key, data)
	if err := cmp.Or(tx.Writable(), err); err != nil {
		return err
	}
	em.lineage = e.lineage
	return e.emit(tx, em)
}

// Emit emits an event that need not be declared. If the engine has met a
// declaration of the name with a check, the data must pass it.
func (e *Engine) Emit(ctx context.Context, name, key string, data any) error {
	em, err := newEmission(name, key, data)
	if err != nil {
		return err
	}
	for _, s := range e.noteShape(shape{name: name, goType: shapeType(reflect.TypeOf(data))}) {
		if s.check != nil {
			if err := s.check(em.data); err != nil {
				return err
			}
		}
	}
	return e.emitOnce(ctx, em)
}

func (ev Event[T]) shape() shape {
	s := shape{name: ev.name, goType: shapeType(reflect.TypeFor[T]())}
	if len(ev.checks) > 0 {
		s.check = func(data []byte) error {
			v, err := decode[T](fmt.Sprintf("the data of event %q", ev.name), data)
			if err != nil {
				return err
			}
			return ev.check(v)
		}
	}
	return s
}

// shapeType returns nil for a type that says nothing of the data's shape.
func shapeType(t reflect.Type) reflect.Type {
	switch {
	case t == nil || t.Kind() == reflect.Interface || t == reflect.TypeFor[json.RawMessage]():
		return nil
	case t.Kind() == reflect.Pointer:
		return t.Elem()
	}
	return t
}

func (ev Event[T]) check(data T) error {
	for _, check := range ev.checks {
		if err := check(data); err != nil {
			return misuse("the data of event %q is refused: %w", ev.name, err)
		}
	}
	return nil
}

// An emission is an event, ready to be written.
type emission struct {
	name, key string
	data      json.RawMessage
	lineage   []string // for the runs that it starts
	deaf      []string // flows that it must not start
}

type storedEvent struct {
	Sequence int64
	Data     json.RawMessage
}

func (ev Event[T]) emission(e *Engine, key string, data T) (emission, error) {
	e.noteShape(ev.shape())
	em, err := newEmission(ev.name, key, data)
	return em, cmp.Or(err, ev.check(data))
}

func newEmission[T any](name, key string, data T) (emission, error) {
	if isEnd(name) {
		return emission{}, misuse("only the engine emits %q: use another name", name)
	}
	encoded, err := encode("the event's data", data)
	return emission{name: name, key: key, data: encoded}, cmp.Or(checkName("an event", name), checkKey(key), err)
}

func (e *Engine) emitOnce(ctx context.Context, em emission) error {
	em.lineage = lineageOf(ctx)
	_, err := e.once(ctx, "emit "+em.name, append([]byte(part(em.key)), em.data...), func(tx *store.Tx) (string, error) {
		return em.name, e.emit(tx, em)
	})
	return err
}

func (e *Engine) emit(tx *store.Tx, em emission) error {
	sequence, err := e.next(tx)
	if err != nil {
		return err
	}
	about, ev := &await{Event: em.name, Key: em.key}, storedEvent{sequence, em.data}
	if err := events.Replace(tx, about.topic()+store.IntKey(sequence), nil, ev); err != nil {
		return err
	}
	e.alarm.mind(tx, instant(sequence).add(e.config.KeepEvents))
	flows := e.catalog.all()
	for _, d := range flows {
		if slices.ContainsFunc(d.stopOn, func(on AnyEvent) bool { return on.Name() == em.name }) {
			if _, err := e.stopKey(tx, d.name, em.key); err != nil {
				return err
			}
		}
	}
	if err := e.deliver(tx, about, ev.answer); err != nil {
		return err
	}
	for _, d := range flows {
		if err := e.hear(tx, d, em); err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) expireEvents(tx *store.Tx) error {
	old := store.Span{To: store.IntKey(int64(now().add(-e.config.KeepEvents)) + 1)}
	entries, err := take(tx, eventsByAge, old, perWrite)
	for _, entry := range entries {
		err = cmp.Or(err, events.Delete(tx, entry.Key), eventsByAge.Drop(tx, entry))
	}
	return err
}
