package flow

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// The names of errors, as in [Failure.Name], [StepError.Name] and [Outcome.Code].
const (
	NameError            = "Error"             // any error without another name
	NameNonRetriable     = "NonRetriableError" // from NoRetry, or a wrong call
	NameRetryAfter       = "RetryAfterError"   // from RetryAt
	NamePanic            = "Panic"             // a panic or runtime.Goexit
	NameTimeout          = "TimeoutError"      // a try took too long
	NameFunctionTimeout  = "FunctionTimeout"   // a run passed its FinishTimeout
	NameInvokeTimeout    = "InvokeTimeout"     // an invoked run did not end in time
	NameFunctionNotFound = "FunctionNotFound"  // the invoked flow is not defined
	NameOutputTooLarge   = "OutputTooLarge"    // a value is over MaxValue
	NameStateOverflowed  = "StateOverflowed"   // a run is over MaxState
	NameAppUnavailable   = "AppUnavailable"    // a run's flow stayed undefined for 7 days
)

var (
	// ErrNotFound is returned for a run that never was, or has expired.
	ErrNotFound = errors.New("no such run")
	// ErrCannotRetry is returned by Retry for a run that it refuses.
	ErrCannotRetry = errors.New("the run cannot be retried")
	// ErrEnded is returned for stopping a run that has already ended.
	ErrEnded = errors.New("the run has already ended")
	// ErrStopped matches the error of waiting for a run that was stopped.
	ErrStopped = errors.New("the run was stopped")
	// ErrDropped is returned for a start that Pace.Drop refused.
	ErrDropped = errors.New("the start was dropped: its key has used up this minute")
)

// A Failure is what is kept of an error.
type Failure struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	Stack   string `json:"stack,omitempty"` // of a panic
	Step    string `json:"step,omitempty"`  // the step whose error it was
}

// A StepError is returned by a step that has failed for good. It is the same on
// every pass, and so does not wrap the error that the step returned.
type StepError struct {
	Step    string
	Name    string // of the error, such as NameTimeout
	Message string
	Stack   string
	Tries   int // how many failed

	position int
}

func (e *StepError) Error() string { return fmt.Sprintf("step %q: %s", e.Step, e.Message) }

// A RunError is returned by [Run.Wait] for a run that failed or was stopped. It
// matches ErrStopped for a stop, and wraps a *StepError if a step was the cause.
type RunError struct {
	Run     string
	Status  Status
	Failure // zero for a stop without a reason
}

func (e *RunError) Error() string {
	text := fmt.Sprintf("run %s %s", e.Run, e.Status)
	if e.Step != "" {
		text += fmt.Sprintf(" at step %q", e.Step)
	}
	if e.Name != "" {
		text += fmt.Sprintf(": %s: %s", e.Name, e.Message)
	}
	return text
}

func (e *RunError) Unwrap() error {
	switch {
	case e.Status == Stopped:
		return ErrStopped
	case e.Step != "":
		return &StepError{Step: e.Step, Name: e.Name, Message: e.Message, Stack: e.Stack}
	}
	return nil
}

// NoRetry marks an error as final: the step or flow that returns it fails at
// once. NoRetry(nil) is nil.
func NoRetry(err error) error {
	if err == nil {
		return nil
	}
	return &marked{error: err, name: NameNonRetriable, final: true}
}

// RetryAt marks an error with the time of the next try, in place of the policy's
// wait. It counts as a try. RetryAt(nil, when) is nil.
func RetryAt(err error, when time.Time) error {
	if err == nil {
		return nil
	}
	return &marked{error: err, name: NameRetryAfter, next: max(instantOf(when), now())}
}

// A marked error carries its name and what should follow it.
type marked struct {
	error
	name  string
	final bool
	next  instant
	stack string
}

func (m *marked) Unwrap() error { return m.error }

// final returns an error of the engine's own that no retry would mend.
func final(name, format string, args ...any) error {
	return &marked{error: fmt.Errorf(format, args...), name: name, final: true}
}

func misuse(format string, args ...any) error { return final(NameNonRetriable, format, args...) }

func timedOut(what string, limit time.Duration) error {
	return &marked{error: fmt.Errorf("%s took longer than %v", what, limit), name: NameTimeout}
}

var (
	errExited = &marked{error: errors.New("runtime.Goexit was called"), name: NamePanic}
	errDied   = errors.New("the process ended during this try")
)

// A fault is an error reduced to data, so that no more of its methods are called.
type fault struct {
	Failure
	final bool
	next  instant    // of the next try, if the error names one
	step  *StepError // that the error wraps
}

func faultOf(err error) *fault {
	if err == nil {
		return nil
	}
	f := &fault{Failure: Failure{Name: NameError, Message: clip(fmt.Sprint(err), 4<<10)}}
	if m, ok := errors.AsType[*marked](err); ok {
		f.Name, f.Stack, f.final, f.next = m.name, clip(m.stack, 8<<10), m.final, m.next
	}
	f.step, _ = errors.AsType[*StepError](err)
	return f
}

func clip(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
