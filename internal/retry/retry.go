// Package retry tells the step engine what to make of a failed call to GitHub or
// Telegram.
package retry

import (
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/telegram"
)

// Classify marks a step's error: a rate limit is waited out, a refusal is final, and
// anything else is left to the step's policy.
func Classify(err error) error {
	if limit, ok := errors.AsType[*telegram.LimitError](err); ok {
		return flow.RetryAt(err, limit.Until)
	}
	if at, limited := github.RetryAt(err); limited {
		return flow.RetryAt(err, at)
	}
	if _, answered := errors.AsType[*telegram.Error](err); answered && !errors.Is(err, telegram.ErrUnavailable) || github.Refusal(err) != nil {
		return flow.NoRetry(err)
	}
	return err
}

// ClassifyUntil is [Classify] for work that is given up at a deadline: it does not wait for
// a rate limit that ends after that. A zero deadline is none.
func ClassifyUntil(err error, deadline time.Time) error {
	if end, limited := github.RetryAt(err); limited && !deadline.IsZero() && end.After(deadline) {
		return flow.NoRetry(err)
	}
	return Classify(err)
}

// Reason returns why a step failed, without the step's name.
func Reason(err error) string {
	if failed, ok := errors.AsType[*flow.StepError](err); ok {
		return failed.Message
	}
	return err.Error()
}
