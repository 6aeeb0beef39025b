package flow

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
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
	// ErrCannotResume is returned by [Engine.Resume] for a run that it cannot resume.
	ErrCannotResume = errors.New("the run cannot be resumed")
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
	Code    string `json:"code,omitempty"` // from WithCode
	Message string `json:"message"`
	// Stack is that of a panic. A run that failed without one has the calls that led to its
	// failed step, or else the place of its flow's function.
	Stack string `json:"stack,omitempty"`
	Step  string `json:"step,omitempty"` // the step that returned the error, if one did
}

// A StepError is returned by a step that has failed and will not be tried again. It
// must be the same on every pass, so it is built from stored data and does not wrap
// the error that the step's function returned.
type StepError struct {
	Step    string
	Name    string // the error's name, such as NameTimeout
	Code    string // from WithCode
	Message string
	Stack   string // set for a panic
	Tries   int    // the number of failed tries

	position int    // the step's position in its run
	callers  string // the calls that led to the step
}

func (e *StepError) Error() string { return fmt.Sprintf("step %q: %s", e.Step, e.Message) }

// A RunError is returned by [Run.Wait] for a run that failed or was stopped. It
// matches ErrStopped for a stop, and wraps a *StepError if a step was the cause.
type RunError struct {
	Run     string
	Status  Status
	Failure // zero for a stop without a reason
	// OnStopError says why the OnStop of a stopped run failed, if it did.
	OnStopError *Failure
}

func (e *RunError) Error() string {
	text := fmt.Sprintf("run %s %s", e.Run, e.Status)
	if e.Step != "" {
		text += fmt.Sprintf(" at step %q", e.Step)
	}
	if e.Name != "" {
		text += fmt.Sprintf(": %s: %s", e.Name, e.Message)
	}
	if e.OnStopError != nil {
		text += ", and its OnStop failed: " + e.OnStopError.Message
	}
	return text
}

func (e *RunError) Unwrap() error {
	switch {
	case e.Status == Stopped:
		return ErrStopped
	case e.Step != "":
		return &StepError{Step: e.Step, Name: e.Name, Code: e.Code, Message: e.Message, Stack: e.Stack}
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

// WithCode gives an error a code of the program's own, such as "card_declined". The code is
// saved, so that the flow can branch on [StepError.Code] in every pass. It combines with
// NoRetry and RetryAt. WithCode(nil, code) is nil.
func WithCode(err error, code string) error {
	if err == nil {
		return nil
	}
	return &codedError{error: err, code: code}
}

type codedError struct {
	error
	code string
}

func (e *codedError) Unwrap() error { return e.error }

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
	if coded, ok := errors.AsType[*codedError](err); ok {
		info.failure.Code = truncate.Bytes(coded.code, MaxName)
	}
	info.stepErr, _ = errors.AsType[*StepError](err)
	return info
}

// failureOf returns the stored form of an error, which must not be nil.
func failureOf(err error) *Failure { return &errorInfoOf(err).failure }

// callerStack describes the calls that led into this package, innermost first.
func callerStack() string {
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])])
	self, more := frames.Next()
	ownPackage := strings.TrimSuffix(self.Function, "callerStack")
	var stack strings.Builder
	for more {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, ownPackage) && frame.Function != "runtime.goexit" {
			stack.WriteString(describeFrame(frame))
		}
	}
	return truncate.Bytes(stack.String(), maxStackBytes)
}

func describeFrame(frame runtime.Frame) string {
	return fmt.Sprintf("%s\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
}
