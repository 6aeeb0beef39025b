package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// Step calls fn until it succeeds or is out of tries, and saves the outcome. On later
// passes it returns that outcome without calling fn: the saved value, or a *StepError.
// The value goes through JSON even on the first pass.
//
// A step is identified by its name and by how many times the run has reached that name.
// A try that is cut short by a crash or a shutdown is repeated. So fn should pass
// [IdempotencyKey] to the service that it calls, or, when [Repeated] is true, check
// whether its work is already done.
//
// To wait for a retry, Step may leave the flow's function by runtime.Goexit.
func Step[T any](ctx context.Context, name string, fn func(context.Context) (T, error), options ...Option) (T, error) {
	return stepResult[T](ctx, name, options, func(p *pass, s *stepRecord, retry retryConfig) exitFunc {
		return p.tryStep(ctx, s, retry, func(ctx context.Context) (json.RawMessage, error) {
			v, err := fn(ctx)
			if err != nil {
				return nil, err
			}
			return encodeInRun(ctx, "the step's result", v)
		})
	})
}

// Do is Step for work that has no result.
func Do(ctx context.Context, name string, fn func(context.Context) error, options ...Option) error {
	_, err := Step(ctx, name, func(ctx context.Context) (*struct{}, error) { return nil, fn(ctx) }, options...)
	return err
}

// An Outcome is the value or the failure of a step, as [Attempt] returns it.
type Outcome[T any] struct {
	Value   T
	Failed  bool
	Code    string // the code from WithCode, or else the error's name, such as NameTimeout
	Message string
}

// Attempt is Step for a flow that continues whether or not the step succeeds.
func Attempt[T any](ctx context.Context, name string, fn func(context.Context) (T, error), options ...Option) Outcome[T] {
	value, err := Step(ctx, name, fn, options...)
	if failed, ok := errors.AsType[*StepError](err); ok {
		return Outcome[T]{Failed: true, Code: cmp.Or(failed.Code, failed.Name), Message: failed.Message}
	}
	panicOnError(err)
	return Outcome[T]{Value: value}
}

// A stepFunc does the work of one kind of step: Step, Transact, Sleep, Wait or Invoke.
// It is called on the pass goroutine with an unfinished step. It is called again and again,
// until it has finished the step or returns the exit with which the run waits.
type stepFunc func(*pass, *stepRecord, retryConfig) exitFunc

// stepResult is runStep for a step that returns a value or a *StepError.
func stepResult[T any](ctx context.Context, name string, options []Option, fn stepFunc) (T, error) {
	var zero T
	s, err := runStep(ctx, name, options, fn)
	if err != nil {
		return zero, err
	}
	if s.Failure != nil {
		return zero, s.stepError()
	}
	return decodeStepValue[T](ctx, s)
}

// decodeStepValue decodes the saved value of a step. If the value no longer fits its
// type, it fails the run. Returning an error would make the flow think that the step
// had failed, and perhaps undo work that was done.
func decodeStepValue[T any](ctx context.Context, s *stepRecord) (T, error) {
	v, err := decodeInRun[T](ctx, "its saved result", s.Value)
	if err != nil {
		return v, failRunOf(ctx, fmt.Errorf("step %q: %w", s.Name, err))
	}
	return v, nil
}

// failRunOf fails the run that ctx belongs to. It is called from the flow's function.
func failRunOf(ctx context.Context, cause error) error {
	p := scopeOf(ctx).pass
	return p.call(func() exitFunc { return p.exitFailed(cause) })
}

// runStep returns the finished step for the next occurrence of a name. It calls fn
// unless an earlier pass finished that step. If the run has to wait, runStep does not
// return: see [pass.call].
func runStep(ctx context.Context, name string, options []Option, fn stepFunc) (*stepRecord, error) {
	p, err := passForStep(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := checkName("a step", name); err != nil {
		return nil, err
	}
	retry, err := p.def.retry.with(options...)
	if err != nil {
		return nil, fmt.Errorf("step %q: %w", name, err)
	}
	p.engine.warnIfClamped(p.def.name, retry)
	deadline, _ := ctx.Deadline()
	engineDeadline, _ := p.ctx.Deadline()
	var s *stepRecord
	err = p.call(func() exitFunc {
		p.hasOwnDeadline = !deadline.Equal(engineDeadline)
		s = p.history.reach(p.stepPrefix() + name)
		return p.runOrReplay(s, retry, fn)
	})
	return s, err
}

// passForStep returns the pass that ctx belongs to, or an error if no step may be
// called with ctx.
func passForStep(ctx context.Context, name string) (*pass, error) {
	s := scopeOf(ctx)
	if s.pass == nil {
		return nil, usageError("step %.40q is outside a flow: call it with the context that the flow's function got", name)
	}
	if s.try != nil {
		return nil, usageError("step %.40q is inside step %q: call it from the flow's function", name, s.try.step.Name)
	}
	return s.pass, nil
}

// stepPrefix returns what the pass puts before the names of its steps. A run that was resumed
// gets a new one for each stop, so that OnStop does its work again.
func (p *pass) stepPrefix() string {
	switch {
	case !p.initial.Stopping:
		return ""
	case p.initial.EarlierStops > 0:
		return fmt.Sprintf("%s#%d.", onStopPrefix, p.initial.EarlierStops+1)
	}
	return onStopPrefix
}

// runOrReplay is the part of runStep that runs on the pass goroutine.
func (p *pass) runOrReplay(s *stepRecord, retry retryConfig, fn stepFunc) exitFunc {
	for !s.finished() {
		if p.group.ctx.Err() != nil || p.ctx.Err() != nil {
			return p.engine.requeue
		}
		if exit := fn(p, s, retry); exit != nil {
			return exit
		}
	}
	p.history.justFailed = nil
	if s.Failure != nil {
		p.history.justFailed = s
	}
	if p.history.size > MaxState && !p.initial.Stopping {
		return p.exitOverflowed()
	}
	return nil
}
