package act

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
)

// A failure is a step's error with the reason that the card will give for it.
type failure struct {
	reason item.Reason
	final  bool // another try would fail the same way
}

func (f failure) Error() string { return card.Reason(f.reason) }

// refuse returns pager's own refusal to go ahead with an action.
func refuse(code item.ReasonCode) error { return refuseFor(item.Because(code)) }

func refuseFor(reason item.Reason) error { return failure{reason: reason, final: true} }

// failureOf says why a try failed, and whether that is final.
func failureOf(err error) failure {
	if f, ok := errors.AsType[failure](err); ok {
		return f
	}
	if errors.Is(err, github.ErrLapsed) {
		return failure{reason: item.Because(item.ReasonNotSentInTime), final: true}
	}
	if refusal := github.Refusal(err); refusal != nil && !github.BaseMoved(err) {
		return failure{reason: refusalReason(refusal), final: true}
	}
	return failure{reason: item.BecauseOf(err.Error())}
}

// refusalReason gives GitHub's reason, or pager's own where GitHub's words mislead.
func refusalReason(e *github.Error) item.Reason {
	if e.Explanation != "" {
		return item.BecauseOf(e.Explanation)
	}
	switch e.Status {
	case http.StatusMovedPermanently:
		return item.Because(item.ReasonGitHubMoved)
	case http.StatusUnauthorized:
		return item.Because(item.ReasonGitHubBadToken)
	case http.StatusNotFound:
		return item.Because(item.ReasonGitHubNotFound)
	default:
		return item.Reason{Code: item.ReasonGitHubSays, Text: e.Message}
	}
}

// failTry stores why a try failed, and tells the engine whether to try again, and when.
// A failure that may pass goes on the card at once.
func (w work) failTry(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	f := failureOf(err)
	if noteErr := w.noteFailure(f); noteErr != nil {
		return errors.Join(err, noteErr)
	}
	if f.final {
		return flow.NoRetry(f)
	}
	next, limited := github.RetryAt(err)
	if !limited {
		next = time.Now().Add(min(time.Second<<(flow.Try(ctx)-1), longestWait))
	}
	if next.After(w.lapse()) {
		return flow.NoRetry(f)
	}
	return flow.RetryAt(f, next)
}

func (w work) noteFailure(f failure) error {
	if f.final {
		return w.amendAction(func(a *item.Action) { a.Failure = f.reason })
	}
	return w.Records.NoteWait(w.ID, w.Dialogue.Action.At, f.reason)
}

// reasonFor returns the reason behind a failed step. The engine keeps only the text of
// a step's error, so the code comes from what [work.failTry] stored on the action.
func reasonFor(stepErr error, stored item.Action) item.Reason {
	if f, ok := errors.AsType[failure](stepErr); ok {
		return f.reason
	}
	text := retry.Reason(stepErr)
	for _, reason := range []item.Reason{stored.Failure, stored.Waiting} {
		if card.Reason(reason) == text {
			return reason
		}
	}
	return item.BecauseOf(text)
}
