package flow

import (
	"cmp"
	"context"
	"time"

	"github.com/pager/pager/records/store"
)

// Invoke is a step that starts a run of this flow and sleeps until that ends. It
// returns the run's result, or a *StepError if the run fails, is stopped, or has
// not ended within timeout. The run is its own: a timeout, or a stop of the run that
// invoked it, leaves it going.
func (f *Flow[In, Out]) Invoke(ctx context.Context, name string, in In, timeout time.Duration) (Out, error) {
	return Invoke[Out](ctx, name, f.def.name, in, timeout)
}

// Invoke is [Flow.Invoke] for a flow known only by name. If none of that name is
// defined, the step fails with FunctionNotFound.
func Invoke[Out, In any](ctx context.Context, name, flow string, in In, timeout time.Duration) (Out, error) {
	input, err := encode("the input", in)
	if timeout <= 0 {
		err = misuse("invoke %.40q needs a timeout above zero", name)
	}
	if err != nil {
		var zero Out
		return zero, err
	}
	return durable[Out](ctx, name, nil, func(p *pass, s *entry, r retries) exit {
		p.died = false
		d := p.engine.catalog.flow(flow)
		if d == nil {
			return p.failStep(s, faultOf(final(NameFunctionNotFound, "flow %.40q is not defined", flow)), r)
		}
		child, err := d.prepare(input, "")
		if err != nil {
			return p.failStep(s, faultOf(err), r)
		}
		child.lineage = p.run.Lineage
		return p.awaitRun(s, d, child, now().add(timeout))
	})
}

// awaitRun starts the other run in the write that parks this one.
func (p *pass) awaitRun(s *entry, d *definition, child start, until instant) exit {
	return func(tx *store.Tx, r record) error {
		e := p.engine
		id, err := e.start(tx, d, child)
		if err != nil {
			return err
		}
		if err := p.park(tx, &r, *s, &await{Key: id, Step: s.position}, until); err != nil {
			return err
		}
		if id == "" {
			return e.settle(tx, r, func(s *entry) { s.Failure = &faultOf(NoRetry(ErrDropped)).Failure })
		}
		other, err := e.load(tx, id)
		if err != nil {
			return err
		}
		other.Awaited = true
		return e.save(tx, &other)
	}
}

// answer gives an ended run's outcome to a step that invoked it.
func (r *record) answer(s *entry) {
	if r.State == Succeeded {
		s.Value = r.Output
		return
	}
	s.Failure = cmp.Or(r.Failure, &Failure{Name: NameError, Message: "run " + r.id + " was stopped"})
}
