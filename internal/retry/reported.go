package retry

import (
	"errors"
	"strings"

	"github.com/pager/pager/flow"
)

// A run that fails normally gets a trouble card, and counts against pager's health.
// Neither happens if its failure has been reported, as when the item's card says that
// GitHub refused a Close. Such a failure begins with one of these prefixes.
//
// The prefixes are stored data. The audit log's summaries begin with the same words.
const (
	notDonePrefix = "not done: "
	unknownPrefix = "unknown: "
)

// CodeReported is the code of a failure that has been reported. The engine counts runs by it.
const CodeReported = "reported"

func reported(summary string) error {
	return flow.NoRetry(flow.WithCode(errors.New(summary), CodeReported))
}

// NotDone returns the error for a run whose work is known not to have happened.
func NotDone(reason string) error { return reported(notDonePrefix + reason) }

// Unknown returns the error for a run whose work may or may not have happened.
func Unknown(reason string) error { return reported(unknownPrefix + reason) }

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
		return "", reported(summary)
	}
	return summary, err
}

// Unreported returns how many of the counted runs have failed with nothing in the chat to say
// that it was not done. That includes stopped runs whose clean-up failed.
func Unreported(counts []flow.Count) (runs int) {
	for _, count := range counts {
		runs += count.OnStopFailed
		if count.Status == flow.Failed {
			runs += count.Runs - count.ByCode[CodeReported]
		}
	}
	return runs
}
