package schedule

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"
)

// grace is how long a function may take to return after its context has ended:
// enough to record what it has already done, and to give its own error.
const grace = 2 * time.Second

var errExited = errors.New("its goroutine exited without a result")

// isolate calls f behind a boundary where every way out becomes a result: a
// return, a panic, runtime.Goexit, or no return at all. Go cannot stop a
// goroutine, so in the last case f is left running.
func isolate[T any](ctx context.Context, timeout time.Duration, f func(context.Context) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	var zero T
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	done := make(chan outcome, 1) // buffered: the caller may have given up
	go func() {
		out := outcome{err: errExited}
		defer func() {
			if v := recover(); v != nil {
				out.err = newPanicError(v)
			}
			done <- out
		}()
		value, err := f(ctx)
		out = outcome{value, flatten(err)}
	}()

	select {
	case out := <-done:
		return out.value, out.err
	case <-ctx.Done():
	}
	select {
	case out := <-done:
		return out.value, out.err
	case <-time.After(grace):
		return zero, fmt.Errorf("abandoned: no result within %s", timeout)
	}
}

// flatten reduces an error to what the schedule needs of it. Its methods can
// panic too, as those of a nil pointer do, so this runs inside the boundary.
func flatten(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrNotNow):
		return ErrNotNow
	}
	return errors.New(err.Error())
}

// A panicError describes a panic without its value, which may quote the item.
// The runtime's own messages hold only types and numbers, so they are kept.
type panicError struct {
	what  string
	stack []byte
}

func newPanicError(v any) *panicError {
	what := fmt.Sprintf("a value of type %T", v)
	if err, ok := v.(runtime.Error); ok {
		what = err.Error()
	}
	return &panicError{what: what, stack: debug.Stack()}
}

func (e *panicError) Error() string { return "panic: " + e.what }
