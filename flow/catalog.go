package flow

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// A catalog holds what the program has defined. Its slices only grow, so one
// that was read under the lock can be walked without it.
type catalog struct {
	mu     sync.RWMutex
	flows  []*definition
	byName map[string]*definition
	shapes map[string][]shape // by event name
}

func (c *catalog) all() []*definition {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.flows
}

func (c *catalog) flow(name string) *definition {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.byName[name]
}

func (c *catalog) add(flows []*definition) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range flows {
		if c.byName[d.name] != nil {
			return fmt.Errorf("a flow named %q is already defined: give each flow its own name", d.name)
		}
	}
	if c.byName == nil {
		c.byName = map[string]*definition{}
	}
	for _, d := range flows {
		c.byName[d.name] = d
	}
	c.flows = append(c.flows, flows...)
	return nil
}

// add defines flows, all of them or none.
func (e *Engine) add(flows []*definition) error {
	if err := e.catalog.add(flows); err != nil {
		return err
	}
	for _, d := range flows {
		for _, ev := range d.stopOn {
			e.noteShape(ev.shape())
		}
		for i, t := range d.triggers {
			if t.watch != nil {
				t.watch(e, d, fmt.Sprintf("flow %s, trigger %d", d.name, i))
			} else {
				e.noteShape(t.event)
			}
		}
	}
	if e.running.Load() {
		e.alarm.flowAdded.Store(true)
		e.alarm.wake()
	}
	return nil
}

// A shape is one use of an event's name: with a Go type, and perhaps a check.
type shape struct {
	name   string
	goType reflect.Type
	check  func(data []byte) error // nil for an undeclared event
}

// noteShape warns, once for each type, when an event's name has more than one.
// It returns the shapes that the name has been used with.
func (e *Engine) noteShape(s shape) []shape {
	c := &e.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.shapes[s.name]
	sameType := func(o shape) bool { return o.goType == s.goType }
	sameUse := func(o shape) bool { return sameType(o) && (o.check != nil || s.check == nil) }
	if s.goType == nil || len(c.shapes) >= maxShapes && known == nil || slices.ContainsFunc(known, sameUse) {
		return known
	}
	if len(known) > 0 && !slices.ContainsFunc(known, sameType) {
		e.log.Warn("an event is used with two shapes", "event", s.name, "first", known[0].goType.String(), "now", s.goType.String())
	}
	if c.shapes == nil {
		c.shapes = map[string][]shape{}
	}
	c.shapes[s.name] = append(known, s)
	return c.shapes[s.name]
}

// maxShapes bounds the memory taken by a program that makes up event names as it goes.
const maxShapes = 10_000
