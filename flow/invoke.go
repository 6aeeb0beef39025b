package flow

import (
	"context"
	"time"

	"github.com/pager/pager/records/store"
)

// Invoke is a step that starts a run of this flow and sleeps until that run ends. It
// returns the run's result. It returns a *StepError if the run fails, is stopped, or
// has not ended within timeout.
//
// The invoked run is independent: it continues after the timeout, and after the
// invoking run is stopped.
func (f *Flow[In, Out]) Invoke(ctx context.Context, name string, in In, timeout time.Duration) (Out, error) {
	return Invoke[Out](ctx, name, f.def.name, in, timeout)
}

// Invoke is [Flow.Invoke] for a flow that is known only by name. If no flow of that
// name is defined, the step fails with [NameFunctionNotFound].
func Invoke[Out, In any](ctx context.Context, name, flow string, in In, timeout time.Duration) (Out, error) {
	var zero Out
	if timeout <= 0 {
		return zero, usageError("invoke %.40q needs a timeout above zero", name)
	}
	input, err := encode("the input", in)
	if err != nil {
		return zero, err
	}
	return stepResult[Out](ctx, name, nil, func(p *pass, s *stepRecord, retry retryConfig) exitFunc {
		p.crashPending = false
		d := p.engine.registry.lookup(flow)
		if d == nil {
			notFound := finalError(NameFunctionNotFound, "flow %.40q is not defined", flow)
			return p.recordFailedTry(s, errorInfoOf(notFound), retry)
		}
		req, err := d.newRequest(input, "")
		if err != nil {
			return p.recordFailedTry(s, errorInfoOf(err), retry)
		}
		req.lineage = p.initial.Lineage
		return p.exitInvoking(s, d, req, now().add(timeout))
	})
}

// exitInvoking starts the invoked run and puts this run to sleep, in one transaction.
func (p *pass) exitInvoking(s *stepRecord, d *definition, req startRequest, until timestamp) exitFunc {
	return func(tx *store.Tx, r runRecord) error {
		e := p.engine
		childID, err := e.startRun(tx, d, req)
		if err != nil {
			return err
		}
		if err := e.beginWait(tx, &r, *s, &waitTarget{Key: childID, Step: s.position}, until); err != nil {
			return err
		}
		if childID == "" {
			return e.finishWait(tx, r, func(s *stepRecord) { s.Failure = failureOf(NoRetry(ErrDropped)) })
		}
		child, err := e.loadRun(tx, childID)
		if err != nil {
			return err
		}
		child.Invoked = true
		return e.saveRun(tx, &child)
	}
}

// setInvokeResult copies the result of an ended run into the step that invoked it.
func (r *runRecord) setInvokeResult(s *stepRecord) {
	switch {
	case r.State == Succeeded:
		s.Value = r.Output
	case r.Failure != nil:
		s.Failure = r.Failure
	default:
		s.Failure = &Failure{Name: NameError, Message: "run " + r.id + " was stopped"}
	}
}
