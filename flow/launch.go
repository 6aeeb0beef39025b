package flow

import (
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"
)

// A result is how a function or a try came back.
type result struct {
	value json.RawMessage
	fault *fault
}

// launch reports exactly one result, even if fn panics or calls runtime.Goexit.
func launch(fn func() (json.RawMessage, error)) <-chan result {
	done := make(chan result, 1) // buffered: the caller may have given up
	go func() {
		var res *result
		defer func() {
			if res == nil {
				res = &result{fault: faultOf(errExited)}
			}
			done <- *res
		}()
		res = new(attempt(fn))
	}()
	return done
}

// attempt calls fn. Reading its error is guarded too, since that may be a nil
// pointer whose methods panic.
func attempt(fn func() (json.RawMessage, error)) (res result) {
	panicked := guard(func() error {
		value, err := fn()
		res = result{value, faultOf(err)}
		return nil
	})
	if panicked != nil {
		res = result{fault: faultOf(panicked)}
	}
	return res
}

// within waits a while for a result, and reports whether it came.
func within(limit time.Duration, done <-chan result) (result, bool) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case r := <-done:
		return r, true
	case <-timer.C:
		return result{}, false
	}
}

// guard calls code that is not ours, and turns its panic into an error. Calls
// with no error result, such as Sleep, report misuse by panicking with it.
func guard(fn func() error) (err error) {
	defer func() {
		switch v := recover().(type) {
		case nil:
		case *marked:
			err = v
		case runtime.Error:
			err = &marked{error: fmt.Errorf("panic: %w", v), name: NamePanic, stack: string(debug.Stack())}
		default: // the value may quote the run's data, and errors are logged
			err = &marked{error: fmt.Errorf("panic: a value of type %T", v), name: NamePanic, stack: string(debug.Stack())}
		}
	}()
	return fn()
}
