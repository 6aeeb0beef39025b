package flow

import (
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"
)

// A result is what a flow's function or a step's function returned.
type result struct {
	value json.RawMessage
	err   *errorInfo // nil on success
}

// launch calls fn on a new goroutine. The channel gets exactly one result, even if fn
// panics or calls runtime.Goexit.
func launch(fn func() (json.RawMessage, error)) <-chan result {
	done := make(chan result, 1) // buffered, because the caller may have stopped waiting
	go func() {
		var res result
		returned := false
		defer func() {
			if !returned {
				res = result{err: errorInfoOf(errGoexit)}
			}
			done <- res
		}()
		res = callForResult(fn)
		returned = true
	}()
	return done
}

// callForResult calls fn, and turns a panic into a failed result. That includes a
// panic in a method of the returned error, which may be a nil pointer.
func callForResult(fn func() (json.RawMessage, error)) result {
	var res result
	panicErr := catchPanic(func() error {
		value, err := fn()
		res = result{value: value, err: errorInfoOf(err)}
		return nil
	})
	if panicErr != nil {
		return result{err: errorInfoOf(panicErr)}
	}
	return res
}

// waitForResult waits up to timeout for a result, and reports whether one came.
func waitForResult(done <-chan result, timeout time.Duration) (result, bool) {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case res := <-done:
		return res, true
	case <-timer.C:
		return result{}, false
	}
}

// catchPanic calls user code, and returns its panic as an error.
func catchPanic(fn func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = errorForPanic(v)
		}
	}()
	return fn()
}

// errorForPanic describes a panic. Errors are logged, so it leaves out the panic's
// value, which may contain the run's data. The message of a runtime error is safe.
func errorForPanic(value any) error {
	var cause error
	switch v := value.(type) {
	case *namedError: // from panicOnError
		return v
	case runtime.Error:
		cause = fmt.Errorf("panic: %w", v)
	default:
		cause = fmt.Errorf("panic: a value of type %T", v)
	}
	return &namedError{err: cause, name: NamePanic, stack: string(debug.Stack())}
}
