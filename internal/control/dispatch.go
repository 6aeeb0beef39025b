package control

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
)

// checkRepoStep is the name of the step in [Control.readControlRepo]. It is stored data.
const checkRepoStep = "check the repository"

// readControlRepo is a step that reads the control repository. It fails if that is
// public, because its workflow logs would show everyone what pager sends.
//
// The step does not wait for a rate limit that ends after the deadline, unless that is
// zero. If showWait is not nil, each try calls it: with the reason why another try is
// needed, or with the zero reason.
func (c *Control) readControlRepo(ctx context.Context, deadline time.Time, showWait func(item.Reason) error) (item.Repo, error) {
	return flow.Step(ctx, checkRepoStep, func(ctx context.Context) (item.Repo, error) {
		repo, readErr := c.GitHub.Repo(ctx, c.Repo)
		if showWait != nil {
			if err := showWait(reasonToWait(readErr)); err != nil {
				return item.Repo{}, err
			}
		}
		if readErr != nil {
			return item.Repo{}, retry.ClassifyUntil(fmt.Errorf("%s: %w", card.ControlRepoUnreadable, readErr), deadline)
		}
		if !repo.Private {
			return item.Repo{}, flow.NoRetry(errors.New(card.ControlRepoPublic))
		}
		return repo, nil
	})
}

// reasonToWait returns why a call to GitHub will be tried again, or the zero reason if it will not.
func reasonToWait(err error) item.Reason {
	if err == nil || github.Refusal(err) != nil {
		return item.Reason{}
	}
	return item.BecauseOf(err.Error())
}

// A dispatchResult is the result of a dispatch that was not refused. The values are stored data.
type dispatchResult string

const (
	dispatched      dispatchResult = "sent"
	maybeDispatched dispatchResult = "perhaps sent; it is not repeated"
)

// dispatch is a step that sends a repository dispatch, unless the deadline has passed.
// An error means that it was certainly not sent.
//
// GitHub cannot be asked whether a dispatch arrived, and a second one would run the job
// twice. So a dispatch is sent at most once, even if its answer is lost or pager crashes.
func dispatch[Payload any](
	ctx context.Context, c *Control, repo item.Repo, eventType string, payload Payload, deadline time.Time,
) (dispatchResult, error) {
	return flow.Step(ctx, "dispatch", func(ctx context.Context) (dispatchResult, error) {
		if flow.Repeated(ctx) {
			return maybeDispatched, nil
		}
		err := github.Dispatch(ctx, c.GitHub.WithWriteDeadline(deadline), repo, eventType, payload)
		switch {
		case err == nil:
			return dispatched, nil
		case retry.HadNoEffect(err):
			return "", flow.NoRetry(err)
		default:
			return maybeDispatched, nil
		}
	})
}
