package retry

import (
	"errors"
	"strings"

	"github.com/pager/pager/flow"
)

// A run that fails normally gets a trouble card, and counts against pager's health.
// Neither happens if its failure has been reported, as when the item's card says that
// GitHub refused a Close. The engine keeps only the text of an error, so such a failure
// is recognised by one of these prefixes.
//
// The prefixes are stored data. The audit log's summaries begin with the same words.
const (
	notDonePrefix = "not done: "
	unknownPrefix = "unknown: "
)

// NotDone returns the error for a run whose work is known not to have happened.
func NotDone(reason string) error { return flow.NoRetry(errors.New(notDonePrefix + reason)) }

// Unknown returns the error for a run whose work may or may not have happened.
func Unknown(reason string) error { return flow.NoRetry(errors.New(unknownPrefix + reason)) }

// WasReported reports whether a run's error, or an audit summary, says "not done" or "unknown".
func WasReported(message string) bool {
	return strings.HasPrefix(message, notDonePrefix) || IsUnknown(message)
}

// IsUnknown reports whether a run's error, or an audit summary, says "unknown".
func IsUnknown(message string) bool { return strings.HasPrefix(message, unknownPrefix) }

// Result turns an audit summary into what a flow returns. A summary that says "not done"
// or "unknown" becomes the run's error, and any other becomes its result. If err is not
// nil, it is the run's error.
func Result(summary string, err error) (string, error) {
	if err == nil && WasReported(summary) {
		return "", flow.NoRetry(errors.New(summary))
	}
	return summary, err
}
