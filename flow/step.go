package flow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
)

// Step calls fn until it succeeds or is out of tries, and saves the outcome. From
// then on it returns that outcome without calling fn: the saved value, or a
// *StepError. The value passes through JSON on the first pass too.
//
// A step is known by its name and by how often the run has met that name. A try
// that a crash or a shutdown cuts short is made again, so fn should pass
// [IdempotencyKey] on, or check before it acts when [Repeated] says so.
//
// To wait for a retry, Step leaves the flow's function by runtime.Goexit.
func Step[T any](ctx context.Context, name string, fn func(context.Context) (T, error), options ...Option) (T, error) {
	return durable[T](ctx, name, options, func(p *pass, s *entry, r retries) exit {
		return p.step(ctx, s, r, func(ctx context.Context) (json.RawMessage, error) { return encodeResult(fn(ctx)) })
	})
}

// Do is Step for work that has no result.
func Do(ctx context.Context, name string, fn func(context.Context) error, options ...Option) error {
	_, err := Step(ctx, name, func(ctx context.Context) (*struct{}, error) { return nil, fn(ctx) }, options...)
	return err
}

// An Outcome is how a step ended, as a value.
type Outcome[T any] struct {
	Value   T
	Failed  bool
	Code    string // the error's name
	Message string
}

// Attempt is Step for a flow that goes on whether or not the step succeeds.
func Attempt[T any](ctx context.Context, name string, fn func(context.Context) (T, error), options ...Option) Outcome[T] {
	value, err := Step(ctx, name, fn, options...)
	if failed, ok := errors.AsType[*StepError](err); ok {
		return Outcome[T]{Failed: true, Code: failed.Name, Message: failed.Message}
	}
	mustBeRight(err)
	return Outcome[T]{Value: value}
}

// mustBeRight reports a wrong call from a function that has no error result. In a
// flow or a step, the panic fails that at once.
func mustBeRight(err error) {
	if err != nil {
		panic(NoRetry(err))
	}
}

func encodeResult[T any](v T, err error) (json.RawMessage, error) {
	if err != nil {
		return nil, err
	}
	return encode("the step's result", v)
}

// An operation takes an unfinished entry further, on the pass's goroutine. It
// returns nil if the entry is then finished.
type operation func(*pass, *entry, retries) exit

// durable returns the outcome of an entry. A value that no longer fits its type
// fails the run instead: the flow must not take it for a step that failed, and undo
// work that was done.
func durable[T any](ctx context.Context, name string, options []Option, op operation) (T, error) {
	var zero T
	s, err := reach(ctx, name, options, op)
	switch {
	case err != nil:
		return zero, err
	case s.Failure != nil:
		f := s.Failure
		return zero, &StepError{Step: s.Name, Name: f.Name, Message: f.Message, Stack: f.Stack, Tries: s.counted(), position: s.position}
	}
	return decodeSaved[T](ctx, s)
}

func decodeSaved[T any](ctx context.Context, s *entry) (T, error) {
	v, err := decode[T]("its saved result", s.Value)
	if err != nil {
		p := scopeOf(ctx).pass
		return v, p.ask(func() exit { return p.fail(fmt.Errorf("step %q: %w", s.Name, err)) })
	}
	return v, nil
}

// reach returns a finished entry, or leaves the flow's function.
func reach(ctx context.Context, name string, options []Option, op operation) (s *entry, err error) {
	p, savedName, err := locate(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := checkName("a step", name); err != nil {
		return nil, err
	}
	retries, err := p.flow.retries.with(options...)
	if err != nil {
		return nil, fmt.Errorf("step %q: %w", name, err)
	}
	err = p.ask(func() exit {
		s = p.journal.meet(savedName)
		return p.finish(s, retries, op)
	})
	return s, err
}

// locate returns the pass that a step belongs to, and the name to save it under.
func locate(ctx context.Context, name string) (p *pass, savedName string, err error) {
	scope := scopeOf(ctx)
	switch {
	case scope.pass == nil:
		return nil, "", misuse("step %.40q is outside a flow: call it with the context that the flow's function got", name)
	case scope.try != nil:
		return nil, "", misuse("step %.40q is inside step %q: call it from the flow's function", name, scope.try.step.Name)
	case scope.pass.run.Stopping:
		return scope.pass, onStopPrefix + name, nil
	}
	return scope.pass, name, nil
}

func (p *pass) finish(s *entry, r retries, op operation) exit {
	if s.Ended == 0 {
		if how := op(p, s, r); how != nil {
			return how
		}
	}
	p.journal.lastLost = nil
	if s.Failure != nil {
		p.journal.lastLost = s
	}
	if p.journal.size > MaxState && !p.run.Stopping {
		return p.fail(final(NameStateOverflowed, "the run has saved over %d bytes: return less from its steps, or split it into several runs", MaxState))
	}
	return nil
}

// ask has the pass's goroutine call do. If the pass leaves, so does the caller:
// by Goexit, since a recover in the flow's function would swallow a panic.
func (p *pass) ask(do func() exit) error {
	if p.inTransact.Load() { // the pass is waiting for the caller
		return misuse("a step is inside Transact: call it from the flow's function, or use StartIn or EmitIn")
	}
	reply := make(chan error, 1)
	select {
	case p.calls <- call{do, reply}:
		select {
		case err := <-reply:
			return err
		case <-p.left:
		}
	case <-p.left:
	}
	runtime.Goexit()
	return nil
}
