package retry

import (
	"errors"
	"strings"

	"github.com/pager/pager/flow"
)

// The error of a run begins with one of these if the chat already shows that
// its action did not succeed. The audit log uses the same words.
const (
	notDone = "not done: "
	unknown = "unknown: "
)

// NotDone fails a run whose action is known not to have happened.
func NotDone(reason string) error { return flow.NoRetry(errors.New(notDone + reason)) }

// Unknown fails a run whose action may or may not have happened.
func Unknown(reason string) error { return flow.NoRetry(errors.New(unknown + reason)) }

// WasReported reports whether a run's error came from [NotDone] or [Unknown].
func WasReported(message string) bool {
	return strings.HasPrefix(message, notDone) || IsUnknown(message)
}

// IsUnknown reports whether a run's error came from [Unknown].
func IsUnknown(message string) bool { return strings.HasPrefix(message, unknown) }

// Result ends a run with the line that it has reported: as its result if the
// action was done, and otherwise as its error.
func Result(line string, err error) (string, error) {
	if err == nil && WasReported(line) {
		return "", flow.NoRetry(errors.New(line))
	}
	return line, err
}
