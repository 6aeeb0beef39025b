package flow

import (
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/internal/truncate"
)

// The names of errors, as in [Failure.Name], [StepError.Name] and [Outcome.Code].
const (
	NameError            = "Error"             // any error without another name
	NameNonRetriable     = "NonRetriableError" // from NoRetry, or from wrong use of this package
	NameRetryAfter       = "RetryAfterError"   // from RetryAt
	NamePanic            = "Panic"             // a panic or runtime.Goexit
	NameTimeout          = "TimeoutError"      // a try took too long
	NameFunctionTimeout  = "FunctionTimeout"   // a run exceeded its FinishTimeout
	NameInvokeTimeout    = "InvokeTimeout"     // an invoked run did not end in time
	NameFunctionNotFound = "FunctionNotFound"  // the invoked flow is not defined
	NameOutputTooLarge   = "OutputTooLarge"    // a value is over MaxValue
	NameStateOverflowed  = "StateOverflowed"   // a run is over MaxState
	NameAppUnavailable   = "AppUnavailable"    // a run's flow stayed undefined for 7 days
)

// The longest message and stack that are stored of an error, in bytes.
const (
	maxMessageBytes = 4 << 10
	maxStackBytes   = 8 << 10
)

var (
	// ErrNotFound is returned for a run that never existed or has expired.
	ErrNotFound = errors.New("no such run")
	// ErrCannotRetry is returned by [Engine.Retry] for a run that it cannot retry.
	ErrCannotRetry = errors.New("the run cannot be retried")
	// ErrEnded is returned by [Engine.Stop] for a run that has already ended.
	ErrEnded = errors.New("the run has already ended")
	// ErrStopped matches the error that [Run.Wait] returns for a stopped run.
	ErrStopped = errors.New("the run was stopped")
	// ErrDropped is returned for a start that Pace.Drop refused.
	ErrDropped = errors.New("the start was dropped: its key has used up this minute")
)

// A Failure is an error as it is stored.
type Failure struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	Stack   string `json:"stack,omitempty"` // set for a panic
	Step    string `json:"step,omitempty"`  // the step that returned the error, if one did
}

// A StepError is returned by a step that has failed and will not be tried again. It
// must be the same on every pass, so it is built from stored data and does not wrap
// the error that the step's function returned.
type StepError struct {
	Step    string
	Name    string // the error's name, such as NameTimeout
	Message string
	Stack   string
	Tries   int // the number of failed tries

	position int // the step's position in its run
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
	return &namedError{err: err, name: NameNonRetriable, final: true}
}

// RetryAt marks an error with the time of the next try, which replaces the policy's
// delay. The failed try still counts against the limit. RetryAt(nil, when) is nil.
func RetryAt(err error, when time.Time) error {
	if err == nil {
		return nil
	}
	return &namedError{err: err, name: NameRetryAfter, retryAt: max(timestampOf(when), now())}
}

// A namedError gives an error one of the Name constants, and says whether and when
// to retry.
type namedError struct {
	err     error
	name    string
	final   bool      // do not retry
	retryAt timestamp // 0 leaves the time to the policy
	stack   string    // set for a panic
}

func (e *namedError) Error() string { return e.err.Error() }
func (e *namedError) Unwrap() error { return e.err }

// finalError returns an error that is not retried.
func finalError(name, format string, args ...any) error {
	return &namedError{err: fmt.Errorf(format, args...), name: name, final: true}
}

// usageError returns the error for wrong use of this package. It is not retried.
func usageError(format string, args ...any) error {
	return finalError(NameNonRetriable, format, args...)
}

func timeoutError(what string, limit time.Duration) error {
	return &namedError{err: fmt.Errorf("%s took longer than %v", what, limit), name: NameTimeout}
}

// panicOnError reports an error from a function that has no error result, such as
// Sleep. The panic fails the calling flow or step at once, without a retry.
func panicOnError(err error) {
	if err != nil {
		panic(NoRetry(err))
	}
}

var (
	errGoexit  = &namedError{err: errors.New("runtime.Goexit was called"), name: NamePanic}
	errCrashed = errors.New("the process ended during this try")
)

// An errorInfo is what the engine needs to know about an error, as plain data. An
// error's methods are user code that may panic, so the engine calls them only once,
// to fill this in.
type errorInfo struct {
	failure Failure
	final   bool       // do not retry
	retryAt timestamp  // 0 leaves the time to the policy
	stepErr *StepError // set if the error is or wraps one
}

// errorInfoOf returns nil for a nil error.
func errorInfoOf(err error) *errorInfo {
	if err == nil {
		return nil
	}
	info := &errorInfo{failure: Failure{Name: NameError, Message: truncate.Bytes(fmt.Sprint(err), maxMessageBytes)}}
	if named, ok := errors.AsType[*namedError](err); ok {
		info.failure.Name = named.name
		info.failure.Stack = truncate.Bytes(named.stack, maxStackBytes)
		info.final = named.final
		info.retryAt = named.retryAt
	}
	info.stepErr, _ = errors.AsType[*StepError](err)
	return info
}

// failureOf returns the stored form of an error, which must not be nil.
func failureOf(err error) *Failure { return &errorInfoOf(err).failure }
