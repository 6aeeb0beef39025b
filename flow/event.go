package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/pager/pager/records/store"
)

// An Event declares an event's name and the type of its data. It has no state, so it
// can be a package-level variable. An Event[json.RawMessage] accepts any data.
type Event[T any] struct {
	name   string
	checks []func(T) error
}

// An AnyEvent is an [Event] of any type.
type AnyEvent interface {
	Name() string
	eventType() eventType
	// stopKey returns the key of the runs that an emit stops.
	stopKey(req emitRequest) (string, error)
}

//nolint:unparam // the error is for AnyEvent, whose other type can fail
func (ev Event[T]) stopKey(req emitRequest) (string, error) { return req.key, nil }

// KeyedBy returns the event for [Spec.StopOn] of a flow whose keys are not the event's. It
// stops the runs of the key that key returns for its data, and none if that is "".
func (ev Event[T]) KeyedBy(key func(T) string) AnyEvent { return keyedEvent[T]{Event: ev, key: key} }

type keyedEvent[T any] struct {
	Event[T]
	key func(T) string
}

func (ev keyedEvent[T]) stopKey(req emitRequest) (key string, err error) {
	err = catchPanic(func() error {
		data, err := decode[T]("the event's data", req.data)
		if err == nil {
			key = ev.key(data)
		}
		return err
	})
	return key, err
}

// Declare tells the engine of events, so that [Engine.Emit] can check their data. The engine
// also learns of an event from a Spec, and once the program has emitted it or waited for it.
func (e *Engine) Declare(events ...AnyEvent) {
	for _, ev := range events {
		e.registerEventType(ev.eventType())
	}
}

// NewEvent declares an event. Emitting data that fails one of the checks is an error.
func NewEvent[T any](name string, checks ...func(T) error) Event[T] {
	return Event[T]{name: name, checks: checks}
}

// Name returns the event's name.
func (ev Event[T]) Name() string { return ev.name }

// Emit emits the event for a key, and returns once that is durable. One transaction
// stores the event, stops the runs that have it in StopOn, wakes the runs that wait
// for it, and starts the flows that it triggers, in that order.
//
// Inside a flow or a step the event is emitted only once, in the way that
// [Flow.Start] starts only one run.
func (ev Event[T]) Emit(ctx context.Context, e *Engine, key string, data T, options ...EmitOption) error {
	req, err := ev.newRequest(e, key, data, options)
	if err != nil {
		return err
	}
	return e.emitOnce(ctx, req)
}

// EmitIn is Emit inside the caller's Update. The event is emitted only if that commits.
func (ev Event[T]) EmitIn(e *Engine, tx *store.Tx, key string, data T, options ...EmitOption) error {
	if err := tx.Writable(); err != nil {
		return err
	}
	req, err := ev.newRequest(e, key, data, options)
	if err != nil {
		return err
	}
	req.origin = e.transactOrigin
	return e.emit(tx, req)
}

// Emit emits an event by name, so the event need not be declared. If the engine knows
// a declaration of that name, the data must fit its type and pass its checks.
func (e *Engine) Emit(ctx context.Context, name, key string, data any, options ...EmitOption) error {
	req, err := newEmitRequest(name, key, data, options)
	if err != nil {
		return err
	}
	if err := e.checkEventData(eventType{name: name, goType: dataType(reflect.TypeOf(data))}, req.data); err != nil {
		return err
	}
	return e.emitOnce(ctx, req)
}

// checkEventData checks data against each declaration that the engine knows for an event's name.
func (e *Engine) checkEventData(used eventType, data json.RawMessage) error {
	for _, t := range e.registerEventType(used) {
		if t.check == nil {
			continue
		}
		if err := t.check(data); err != nil {
			return err
		}
	}
	return nil
}

func (ev Event[T]) eventType() eventType {
	check := func(data []byte) error {
		v, err := decode[T]("the data of event "+strconv.Quote(ev.name), data)
		if err != nil {
			return err
		}
		return ev.check(v)
	}
	return eventType{name: ev.name, goType: dataType(reflect.TypeFor[T]()), check: check, checks: len(ev.checks)}
}

// dataType returns the type by which two uses of an event's name are compared. A
// pointer counts as its element, and a type that accepts any data gives nil.
func dataType(t reflect.Type) reflect.Type {
	switch {
	case t == nil, t.Kind() == reflect.Interface, t == reflect.TypeFor[json.RawMessage]():
		return nil
	case t.Kind() == reflect.Pointer:
		return t.Elem()
	}
	return t
}

func (ev Event[T]) check(data T) error {
	for _, check := range ev.checks {
		if err := check(data); err != nil {
			return usageError("the data of event %q is refused: %w", ev.name, err)
		}
	}
	return nil
}

// An emitRequest is an event that has been checked and encoded, but not yet stored.
type emitRequest struct {
	name      string
	key       string
	data      json.RawMessage
	id        ID // "" for none
	origin    origin
	skipFlows []string // flows that the event must not start
}

// An eventRecord is a row of flow.events. The event's name and key are in the row's key.
type eventRecord struct {
	Sequence int64
	Data     json.RawMessage
	At       timestamp `json:",omitempty"`
}

// emittedAt returns At, or the sequence number for an event that an older version stored.
func (ev eventRecord) emittedAt() timestamp { return cmp.Or(ev.At, timestamp(ev.Sequence)) }

func (ev Event[T]) newRequest(e *Engine, key string, data T, options []EmitOption) (emitRequest, error) {
	e.registerEventType(ev.eventType())
	req, err := newEmitRequest(ev.name, key, data, options)
	if err != nil {
		return emitRequest{}, err
	}
	if err := ev.check(data); err != nil {
		return emitRequest{}, err
	}
	return req, nil
}

func newEmitRequest[T any](name, key string, data T, options []EmitOption) (emitRequest, error) {
	if isEndEvent(name) {
		return emitRequest{}, usageError("only the engine emits %q: use another name", name)
	}
	if err := checkName("an event", name); err != nil {
		return emitRequest{}, err
	}
	if err := checkKey(key); err != nil {
		return emitRequest{}, err
	}
	encoded, err := encode("the event's data", data)
	if err != nil {
		return emitRequest{}, err
	}
	req := emitRequest{name: name, key: key, data: encoded}
	for _, option := range options {
		if err := option.applyToEmit(&req); err != nil {
			return emitRequest{}, err
		}
	}
	return req, nil
}

func (e *Engine) emitOnce(ctx context.Context, req emitRequest) error {
	req.origin = originOf(ctx)
	content := append([]byte(lengthPrefixed(req.key)), req.data...)
	_, err := e.writeOnce(ctx, "emit "+req.name, req.id.before(content), func(tx *store.Tx) (string, error) {
		return req.name, e.emit(tx, req)
	})
	if e.mustAskLeader(ctx, err) {
		_, err = e.askLeader(ctx, request{Op: opEmit, Name: req.name, Key: req.key, Data: req.data, ID: req.id})
	}
	return err
}

// emit publishes an event, unless its id has been used.
func (e *Engine) emit(tx *store.Tx, req emitRequest) error {
	if req.id == "" {
		return e.publish(tx, req)
	}
	_, err := e.onceForID(tx, req.id.emitKey(req.name), func() (string, error) { return "", e.publish(tx, req) })
	return err
}

// publish stores an event, and then stops, wakes and starts the runs that it affects.
func (e *Engine) publish(tx *store.Tx, req emitRequest) error {
	sequence, err := e.nextSequence(tx)
	if err != nil {
		return err
	}
	target := &waitTarget{Event: req.name, Key: req.key}
	event := eventRecord{Sequence: sequence, Data: req.data, At: now()}
	if err := events.Replace(tx, target.topic()+store.IntKey(sequence), nil, event); err != nil {
		return err
	}

	flows := e.registry.all()
	for _, d := range flows {
		if err := e.stopOnEvent(tx, d, req); err != nil {
			return err
		}
	}
	if err := e.wakeWaiters(tx, target.topic(), allWaits); err != nil {
		return err
	}
	for _, d := range flows {
		if err := e.startIfTriggered(tx, d, req); err != nil {
			return err
		}
	}
	return nil
}
