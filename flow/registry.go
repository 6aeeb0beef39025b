package flow

import (
	"fmt"
	"reflect"
	"sync"
)

// maxEventNames bounds the registry's memory in a program that makes up event names
// as it goes.
const maxEventNames = 10_000

// A registry holds the flows and event types that the program has defined. Its
// slices are only appended to, so a slice that was read under the lock can be
// iterated without it.
type registry struct {
	mu         sync.RWMutex
	flows      []*definition
	byName     map[string]*definition
	eventTypes map[string][]eventType // by event name
}

func (r *registry) all() []*definition {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.flows
}

// lookup returns the flow of that name, or nil if none is defined.
func (r *registry) lookup(name string) *definition {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byName[name]
}

// add adds all of the flows, or none if one of their names is taken.
func (r *registry) add(flows []*definition) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range flows {
		if r.byName[d.name] != nil {
			return fmt.Errorf("a flow named %q is already defined: give each flow its own name", d.name)
		}
	}
	if r.byName == nil {
		r.byName = map[string]*definition{}
	}
	for _, d := range flows {
		r.byName[d.name] = d
	}
	r.flows = append(r.flows, flows...)
	return nil
}

// register adds all of the flows or none of them, and activates their triggers.
func (e *Engine) register(flows []*definition) error {
	if err := e.registry.add(flows); err != nil {
		return err
	}
	for _, d := range flows {
		e.Declare(d.stopOn...)
		for i, t := range d.triggers {
			if t.watchTable != nil {
				t.watchTable(e, d, fmt.Sprintf("flow %s, trigger %d", d.name, i))
			} else {
				e.registerEventType(t.event)
			}
		}
	}
	e.timerLoop.definitionsChanged()
	return nil
}

// An eventType is an event's name together with a Go type that is used for its data.
type eventType struct {
	name   string
	goType reflect.Type            // nil if the type accepts any data
	check  func(data []byte) error // nil if the event was emitted by name
	checks int                     // the number of checks in its declaration
}

// registerEventType remembers an event type, and returns all that are known for its
// name. It logs one warning for each further Go type that a name is used with.
func (e *Engine) registerEventType(t eventType) []eventType {
	r := &e.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	known := r.eventTypes[t.name]
	noRoom := known == nil && len(r.eventTypes) >= maxEventNames
	acceptsAll := t.goType == nil && t.checks == 0
	if acceptsAll || noRoom {
		return known
	}

	typeKnown := false
	for _, other := range known {
		if other.goType != t.goType {
			continue
		}
		typeKnown = true
		if t.check == nil || other.check != nil && other.checks >= t.checks {
			return known
		}
	}
	if len(known) > 0 && !typeKnown && t.goType != nil {
		e.log.Warn("an event is used with two shapes", "event", t.name, "first", fmt.Sprint(known[0].goType), "now", t.goType.String())
	}
	if r.eventTypes == nil {
		r.eventTypes = map[string][]eventType{}
	}
	r.eventTypes[t.name] = append(known, t)
	return r.eventTypes[t.name]
}
