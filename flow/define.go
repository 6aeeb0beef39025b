package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

// defaultMaxWorking is the default of Together.Max.
const defaultMaxWorking = 10

// A Flow is a defined flow with input In and result Out.
type Flow[In, Out any] struct {
	engine *Engine
	def    *definition
	key    func(In) string
	order  func(In) int
}

// A definition is a flow without its type parameters, so that the engine can keep
// flows of all types together. Its functions take and return JSON.
type definition struct {
	name          string
	maxWorking    int
	rules         runRules
	retry         retryConfig
	finishTimeout time.Duration
	debounce      time.Duration
	maxDebounce   time.Duration
	batchSize     int
	batchAge      time.Duration

	triggers []trigger
	stopOn   []AnyEvent

	// newRequest decodes an input to find its key and priority. The request has
	// defaultKey if the flow has no Key function.
	newRequest func(input json.RawMessage, defaultKey string) (startRequest, error)
	body       func(ctx context.Context, input json.RawMessage) (json.RawMessage, error)
	entry      uintptr // the address of the flow's function
	onStop     func(ctx context.Context, input json.RawMessage, stop Stop) error

	schedules   atomic.Pointer[map[string]schedule] // by name; nil until SetSchedules
	slots       flowSlots
	jsonLimiter *jsonLimiter
}

// Define adds a flow to the engine. fn is called from the top for each pass of each
// run. Given the same step results, it must reach the same steps.
//
// Define every flow before starting or emitting anything, so that no trigger is missed.
func Define[In, Out any](e *Engine, spec Spec[In], fn func(context.Context, In) (Out, error)) (*Flow[In, Out], error) {
	f, err := define[In, Out](e, spec, newDefinition(fn, spec.OnStop))
	if err != nil {
		return nil, defineError(spec.Name, err)
	}
	return f, nil
}

// DefineBatch adds a flow that collects the inputs of many starts into one run.
func DefineBatch[In, Out any](
	e *Engine, spec Spec[In], batch Batch[In], fn func(context.Context, []In) (Out, error),
) (*Flow[In, Out], error) {
	if err := batch.check(&spec); err != nil {
		return nil, defineError(spec.Name, err)
	}
	d := newDefinition(fn, batch.OnStop)
	d.batchSize = batch.Size
	d.batchAge = batch.Age
	f, err := define[In, Out](e, spec, d)
	if err != nil {
		return nil, defineError(spec.Name, err)
	}
	return f, nil
}

func defineError(flow string, err error) error {
	return fmt.Errorf("define flow %.40q: %w", flow, err)
}

// define registers a flow, together with the flow for its OnFailure if it has one.
func define[In, Out any](e *Engine, spec Spec[In], d *definition) (*Flow[In, Out], error) {
	f, err := newFlow[In, Out](e, spec, d)
	if err != nil {
		return nil, err
	}
	definitions := []*definition{d}
	if spec.OnFailure != nil {
		handler, err := newFailureHandler(e, spec.Name, spec.OnFailure)
		if err != nil {
			return nil, err
		}
		definitions = append(definitions, handler)
	}
	if err := e.register(definitions); err != nil {
		return nil, err
	}
	return f, nil
}

// newDefinition returns a definition in which only the functions are set. They
// convert from and to JSON around the given functions.
func newDefinition[In, Out any](
	fn func(context.Context, In) (Out, error), onStop func(context.Context, In, Stop) error,
) *definition {
	d := &definition{jsonLimiter: newJSONLimiter()}
	if fn != nil {
		d.entry = reflect.ValueOf(fn).Pointer()
		d.body = func(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
			in, err := decode[In]("the run's input", input)
			if err != nil {
				return nil, err
			}
			out, err := fn(ctx, in)
			if err != nil {
				return nil, err
			}
			return encodeInRun(ctx, "the flow's result", out)
		}
	}
	if onStop != nil {
		d.onStop = func(ctx context.Context, input json.RawMessage, stop Stop) error {
			in, err := decode[In]("the run's input", input)
			if err != nil {
				return err
			}
			return onStop(ctx, in, stop)
		}
	}
	return d
}

// newFlow checks a spec, and fills in the rest of the definition from it.
func newFlow[In, Out any](e *Engine, spec Spec[In], d *definition) (*Flow[In, Out], error) {
	if d.body == nil {
		return nil, errors.New("give it a function")
	}
	if err := checkName("a flow", spec.Name); err != nil {
		return nil, err
	}
	if err := spec.check(); err != nil {
		return nil, err
	}
	retry, err := spec.retryConfig()
	if err != nil {
		return nil, err
	}

	f := &Flow[In, Out]{engine: e, def: d, key: spec.Key, order: spec.Order}
	d.name = spec.Name
	d.maxWorking = cmp.Or(spec.Together.Max, defaultMaxWorking)
	d.retry = retry
	d.finishTimeout = spec.FinishTimeout
	d.debounce = spec.Pace.Debounce
	d.stopOn = spec.StopOn
	d.newRequest = f.newRequestFromJSON
	d.maxDebounce = spec.Pace.MaxDebounce
	d.slots.reset(d.name)
	d.rules = runRules{
		Group:     spec.Together.Group,
		PerKey:    spec.Together.PerKey,
		PerMinute: spec.Pace.PerMinute,
		Drop:      spec.Pace.Drop,
		Turns:     spec.Pace.Turns,
		Join:      spec.Join,
		HasOnStop: d.onStop != nil,
	}
	if spec.Join && d.debounce > 0 {
		d.rules.PerKey = cmp.Or(d.rules.PerKey, 1) // a successor waits for the run under way
	}
	if spec.Together.PerKey > 1 && spec.Together.Max == 0 {
		e.log.Warn("only Together.Max runs of all keys work at once: set it, or PerKey may not be reached",
			"flow", d.name, "max", d.maxWorking, "per_key", spec.Together.PerKey)
	}
	e.warnIfClamped(d.name, retry)
	for _, t := range spec.On {
		d.triggers = append(d.triggers, t.untyped)
	}
	return f, d.checkEventNames()
}

// location returns the place of the flow's function, in the form of a stack. It is "" for a
// flow that is not defined.
func (d *definition) location() string {
	if d == nil {
		return ""
	}
	frame, _ := runtime.CallersFrames([]uintptr{d.entry + 1}).Next()
	return describeFrame(frame)
}

func (d *definition) checkEventNames() error {
	if slices.Contains(d.stopOn, nil) {
		return errors.New("take the nil event out of StopOn")
	}
	for _, t := range d.triggers {
		if t.watchTable != nil {
			continue
		}
		if err := checkName("an event", t.event.name); err != nil {
			return err
		}
	}
	for _, ev := range d.stopOn {
		if err := checkName("an event", ev.Name()); err != nil {
			return err
		}
	}
	return nil
}

// newFailureHandler returns the flow that calls handle when a run of the named flow fails.
func newFailureHandler(e *Engine, flow string, handle func(context.Context, End) error) (*definition, error) {
	body := func(ctx context.Context, end End) (struct{}, error) {
		return struct{}{}, handle(ctx, end)
	}
	onFailure := On(RunFailed(), func(end End) bool { return end.Flow == flow })
	spec := Spec[End]{Name: flow + "-failure", On: []Trigger[End]{onFailure}}
	d := newDefinition(body, nil)
	_, err := newFlow[End, struct{}](e, spec, d)
	return d, err
}

// Name returns the flow's name.
func (f *Flow[In, Out]) Name() string { return f.def.name }
