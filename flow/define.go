package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// A Flow is a defined flow with input In and result Out.
type Flow[In, Out any] struct {
	engine *Engine
	def    *definition
	key    func(In) string
	order  func(In) int
}

// A definition is a flow with its types erased.
type definition struct {
	name          string
	max           int
	rules         rules
	retries       retries
	finishTimeout time.Duration
	debounce      time.Duration
	batchSize     int
	batchAge      time.Duration

	triggers []trigger
	stopOn   []AnyEvent

	// prepare decodes an input to find its key and priority.
	prepare func(input json.RawMessage, key string) (start, error)
	body    func(ctx context.Context, input json.RawMessage) (json.RawMessage, error)
	onStop  func(ctx context.Context, input json.RawMessage, stop Stop) error

	lane lane
}

// Define adds a flow to the engine. fn is called anew for each pass of each run,
// and must reach the same steps when they give the same results. Define every
// flow before starting or emitting anything, so that no trigger is missed.
func Define[In, Out any](e *Engine, spec Spec[In], fn func(context.Context, In) (Out, error)) (*Flow[In, Out], error) {
	return define[In, Out](e, spec, erase(fn, spec.OnStop), nil)
}

// DefineBatch adds a flow whose runs each get the inputs of many starts.
func DefineBatch[In, Out any](e *Engine, spec Spec[In], batch Batch[In], fn func(context.Context, []In) (Out, error)) (*Flow[In, Out], error) {
	d := erase(fn, batch.OnStop)
	d.batchSize, d.batchAge = batch.Size, batch.Age
	return define[In, Out](e, spec, d, batch.check(&spec))
}

func define[In, Out any](e *Engine, spec Spec[In], d *definition, flaw error) (*Flow[In, Out], error) {
	f, err := newFlow[In, Out](e, spec, d)
	all := []*definition{d}
	if err = cmp.Or(flaw, err); err == nil && spec.OnFailure != nil {
		var handler *definition
		handler, err = failureHandler(e, spec.Name, spec.OnFailure)
		all = append(all, handler)
	}
	if err == nil {
		err = e.add(all)
	}
	if err != nil {
		return nil, fmt.Errorf("define flow %.40q: %w", spec.Name, err)
	}
	return f, nil
}

// erase returns a definition that has only its functions.
func erase[In, Out any](fn func(context.Context, In) (Out, error), onStop func(context.Context, In, Stop) error) *definition {
	d := &definition{}
	if fn != nil {
		d.body = func(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
			in, err := decode[In]("the run's input", input)
			if err != nil {
				return nil, err
			}
			out, err := fn(ctx, in)
			if err != nil {
				return nil, err
			}
			return encode("the flow's result", out)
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

// newFlow completes a definition from its spec.
func newFlow[In, Out any](e *Engine, spec Spec[In], d *definition) (*Flow[In, Out], error) {
	if d.body == nil {
		return nil, errors.New("give it a function")
	}
	retries, err := spec.retries()
	if err := cmp.Or(checkName("a flow", spec.Name), spec.check(), err); err != nil {
		return nil, err
	}
	f := &Flow[In, Out]{engine: e, def: d, key: spec.Key, order: spec.Order}
	d.name, d.max, d.retries = spec.Name, cmp.Or(spec.Together.Max, 10), retries
	d.finishTimeout, d.debounce, d.stopOn = spec.FinishTimeout, spec.Pace.Debounce, spec.StopOn
	d.lane, d.prepare = lane{from: seatLine(d.name)}, f.prepareEncoded
	d.rules = rules{
		Group: spec.Together.Group, PerKey: spec.Together.PerKey,
		PerMinute: spec.Pace.PerMinute, Drop: spec.Pace.Drop, Turns: spec.Pace.Turns,
		Join: spec.Join, OnStop: d.onStop != nil,
	}
	for _, t := range spec.On {
		d.triggers = append(d.triggers, t.trigger)
	}
	return f, d.checkEvents()
}

func (d *definition) checkEvents() error {
	var err error
	for _, t := range d.triggers {
		if t.watch == nil {
			err = cmp.Or(err, checkName("an event", t.event.name))
		}
	}
	for _, ev := range d.stopOn {
		if ev == nil {
			return errors.New("take the nil event out of StopOn")
		}
		err = cmp.Or(err, checkName("an event", ev.Name()))
	}
	return err
}

func failureHandler(e *Engine, flow string, handle func(context.Context, End) error) (*definition, error) {
	d := erase(func(ctx context.Context, end End) (struct{}, error) { return struct{}{}, handle(ctx, end) }, nil)
	ofFlow := On(RunFailed(), func(end End) bool { return end.Flow == flow })
	_, err := newFlow[End, struct{}](e, Spec[End]{Name: flow + "-failure", On: []Trigger[End]{ofFlow}}, d)
	return d, err
}

// Name returns the flow's name.
func (f *Flow[In, Out]) Name() string { return f.def.name }
