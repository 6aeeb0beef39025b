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
// The invoked run continues after the timeout. Without [StopWithParent], it also continues
// after the invoking run is stopped.
func (f *Flow[In, Out]) Invoke(
	ctx context.Context, name string, in In, timeout time.Duration, options ...StartOption,
) (Out, error) {
	return Invoke[Out](ctx, name, f.def.name, in, timeout, options...)
}

// Invoke is [Flow.Invoke] for a flow that is known only by name. If no flow of that
// name is defined, the step fails with [NameFunctionNotFound].
func Invoke[Out, In any](
	ctx context.Context, name, flow string, in In, timeout time.Duration, options ...StartOption,
) (Out, error) {
	var zero Out
	if timeout <= 0 {
		return zero, usageError("invoke %.40q needs a timeout above zero", name)
	}
	input, err := encode("the input", in)
	if err != nil {
		return zero, err
	}
	return stepResult[Out](ctx, name, nil, func(p *pass, s *stepRecord, retry retryConfig) exitFunc {
		if s.WaitingFor != nil {
			return p.waitForInvoked(s)
		}
		p.dismissCrash()
		d := p.engine.registry.lookup(flow)
		if d == nil {
			p.recordFailedTry(s, errorInfoOf(finalError(NameFunctionNotFound, "flow %.40q is not defined", flow)), retry)
			return nil
		}
		req, err := d.newRequest(input, "")
		if err == nil {
			err = req.prepare(p.origin(), options)
		}
		if err != nil {
			p.recordFailedTry(s, errorInfoOf(err), retry)
			return nil
		}
		return p.pause(p.exitInvoking(s, d, req, now().add(timeout)))
	})
}

func (p *pass) waitForInvoked(s *stepRecord) exitFunc {
	exit := p.waitForFirst(s, []Case{{target: *s.WaitingFor}})
	s.FailedRuns = nil // Engine.Retry starts a new run instead
	if s.TimedOut {
		s.Failure = &Failure{Name: NameInvokeTimeout, Message: "run " + s.WaitingFor.Key + " did not end in time"}
	}
	return exit
}

// exitInvoking starts the invoked run and puts this run to sleep, in one transaction.
func (p *pass) exitInvoking(s *stepRecord, d *definition, req startRequest, until timestamp) exitFunc {
	return func(tx *store.Tx, r runRecord) error {
		childID, err := p.engine.startRun(tx, d, req)
		if err != nil {
			return err
		}
		setInTx(tx, &s.WaitingFor, &waitTarget{Key: childID})
		setInTx(tx, &s.Until, until)
		if err := steps.Put(tx, stepKey(r.id, s.position), *s); err != nil {
			return err
		}
		return p.exitWaiting(until, watch{target: *s.WaitingFor})(tx, r)
	}
}
