package act

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
)

// A failure is a step's error, together with the reason that the card gives for it.
type failure struct {
	reason item.Reason
	logged item.Reason // what the engine keeps and logs in its place, if that is set
	final  bool        // another try would fail in the same way
}

func (f failure) Error() string { return card.Reason(cmp.Or(f.logged, f.reason)) }

// refuse returns the error with which pager itself declines to carry out an action.
// The step is not tried again, and the card gives the reason.
func refuse(code item.ReasonCode) error { return refuseFor(item.Because(code)) }

// refuseFor is [refuse] for a reason that has more than a code.
func refuseFor(reason item.Reason) error { return failure{reason: reason, final: true} }

// toFailure says why a try failed, and whether that is final.
func toFailure(err error) failure {
	if f, ok := errors.AsType[failure](err); ok {
		return f
	}
	if errors.Is(err, github.ErrLapsed) {
		return failure{reason: item.Because(item.ReasonNotSentInTime), final: true}
	}
	// A merge that lost a race for its base branch is refused, but works on another try.
	if refusal := github.Refusal(err); refusal != nil && !github.BaseMoved(err) {
		return failure{reason: refusalReason(refusal), final: true}
	}
	return failure{reason: item.BecauseOf(err.Error())}
}

// refusalReason quotes GitHub's refusal, except where GitHub's own words would mislead.
func refusalReason(refusal *github.Error) item.Reason {
	if refusal.Explanation != "" {
		return item.BecauseOf(refusal.Explanation)
	}
	switch refusal.Status {
	case http.StatusMovedPermanently:
		return item.Because(item.ReasonGitHubMoved)
	case http.StatusUnauthorized:
		return item.Because(item.ReasonGitHubBadToken)
	case http.StatusNotFound:
		return item.Because(item.ReasonGitHubNotFound)
	default:
		return item.Reason{Code: item.ReasonGitHubSays, Text: refusal.Message}
	}
}

// failTry stores why a try failed. It returns the error for the step to return, which
// tells the engine whether to try again, and when.
func (r actionRun) failTry(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return err // the try was interrupted, and the engine knows why
	}
	f := toFailure(err)
	if storeErr := r.storeFailure(f); storeErr != nil {
		return errors.Join(err, storeErr)
	}
	f.logged = r.item.ReasonForAll(f.reason)
	if f.final {
		return flow.NoRetry(f)
	}
	nextTry, limited := github.RetryAt(err)
	if !limited {
		nextTry = time.Now().Add(backoff.Delay(firstRetryDelay, maxRetryDelay, flow.Try(ctx)))
	}
	if nextTry.After(r.action.Deadline()) {
		return flow.NoRetry(f)
	}
	return flow.RetryAt(f, nextTry)
}

// storeFailure stores a failure on the action. One that is not final appears on the card
// at once, as the reason for the wait. A final one appears later, with the outcome.
func (r actionRun) storeFailure(f failure) error {
	if f.final {
		return r.updateAction(func(action *item.Action) { action.Failure = f.reason })
	}
	return r.actor.Records.SetActionWait(r.item.ID, r.action.At, f.reason)
}

// failureReason returns the reason behind a failed step. The engine keeps only the text
// of a step's error, so this looks for a reason with that text among those that
// [actionRun.storeFailure] put on the action.
func failureReason(stepErr error, stored item.Action) item.Reason {
	if f, ok := errors.AsType[failure](stepErr); ok {
		return f.reason
	}
	text := retry.Reason(stepErr)
	if withheld := item.Because(item.ReasonOnOwnersCard); text == card.Reason(withheld) {
		return cmp.Or(stored.Failure, stored.Waiting, withheld)
	}
	for _, reason := range []item.Reason{stored.Failure, stored.Waiting} {
		if card.Reason(reason) == text {
			return reason
		}
	}
	return item.BecauseOf(text)
}
