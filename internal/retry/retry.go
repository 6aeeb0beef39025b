// Package retry tells the flow engine what to make of a failure.
//
// [Classify] decides whether and when a step repeats a failed call to GitHub or
// Telegram. [NotDone] and [Unknown] fail a run in a way that pages nobody, for failures
// that people can already see. The package promises no stable API.
package retry

import (
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/telegram"
)

// Classify marks a step's error for the engine. After a rate limit, the step is tried
// again when the limit ends. After a refusal, it is not tried again. Any other error,
// and nil, is returned as it is, so the step's retry policy applies.
func Classify(err error) error {
	if limit, ok := errors.AsType[*telegram.LimitError](err); ok {
		return flow.RetryAt(err, limit.Until)
	}
	if limitEnd, limited := github.RetryAt(err); limited {
		return flow.RetryAt(err, limitEnd)
	}
	if isTelegramRefusal(err) || github.Refusal(err) != nil {
		return flow.NoRetry(err)
	}
	return err
}

// isTelegramRefusal reports whether Telegram answered with an error other than a 5xx.
func isTelegramRefusal(err error) bool {
	_, answered := errors.AsType[*telegram.Error](err)
	return answered && !errors.Is(err, telegram.ErrUnavailable)
}

// ClassifyUntil is [Classify] for work that has a deadline. It gives up at once if
// GitHub's rate limit ends after the deadline. A zero deadline means that there is none.
func ClassifyUntil(err error, deadline time.Time) error {
	limitEnd, limited := github.RetryAt(err)
	if limited && !deadline.IsZero() && limitEnd.After(deadline) {
		return flow.NoRetry(err)
	}
	return Classify(err)
}

// HadNoEffect reports whether the error of a write to GitHub proves that the write was
// not carried out. After any other error, such as a timeout or a 5xx, it may have been.
func HadNoEffect(err error) bool {
	_, limited := github.RetryAt(err)
	return limited || github.Refusal(err) != nil || errors.Is(err, github.ErrLapsed)
}

// Reason returns why a step failed, without the step's name.
func Reason(err error) string {
	if failed, ok := errors.AsType[*flow.StepError](err); ok {
		return failed.Message
	}
	return err.Error()
}
