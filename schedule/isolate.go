package schedule

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"
)

// gracePeriod is how long a function may take to return after its context is done.
// That is enough to save what it has already done, and to return its own error.
const gracePeriod = 2 * time.Second

var errGoexit = errors.New("its goroutine exited without a result")

// isolate calls fn on a new goroutine. It returns an error if fn panics, calls
// runtime.Goexit or does not return in time. Go cannot stop a goroutine, so in the
// last case fn is left running.
func isolate[T any](ctx context.Context, timeout time.Duration, fn func(context.Context) (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	var zero T
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	done := make(chan result, 1) // buffered, because the caller may have stopped waiting
	go func() {
		res := result{err: errGoexit}
		defer func() {
			if v := recover(); v != nil {
				res.err = newPanicError(v)
			}
			done <- res
		}()
		value, err := fn(ctx)
		res = result{value: value, err: plainError(err)}
	}()

	select {
	case res := <-done:
		return res.value, res.err
	case <-ctx.Done(): // wait a little longer, below
	}
	select {
	case res := <-done:
		return res.value, res.err
	case <-time.After(gracePeriod):
		return zero, fmt.Errorf("abandoned: no result within %s", timeout)
	}
}

// plainError returns ErrNotNow or a copy of err's text. The methods of err can panic
// too, for example if it is a nil pointer, so isolate calls this where it recovers.
func plainError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrNotNow):
		return ErrNotNow
	}
	return errors.New(err.Error())
}

// A panicError describes a panic. It leaves out the panic's value, which may hold an
// item's private content. It keeps the message of a runtime error, which holds only
// types and numbers.
type panicError struct {
	description string
	stack       []byte
}

func newPanicError(v any) *panicError {
	description := fmt.Sprintf("a value of type %T", v)
	if err, ok := v.(runtime.Error); ok {
		description = err.Error()
	}
	return &panicError{description: description, stack: debug.Stack()}
}

func (e *panicError) Error() string { return "panic: " + e.description }
