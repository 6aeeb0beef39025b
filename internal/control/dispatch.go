package control

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
)

const checkStep = "check the repository"

// privateRepo is a step that finds the control repository. The logs of a public
// one would show everyone what is sent there. After each try it calls tried with
// the reason why it must try again, or with the zero reason.
func (c *Control) privateRepo(ctx context.Context, deadline time.Time, tried func(waiting item.Reason) error) (item.Repo, error) {
	return flow.Step(ctx, checkStep, func(ctx context.Context) (item.Repo, error) {
		repo, failure := c.GitHub.Repo(ctx, c.Repo)
		var waiting item.Reason
		if failure != nil && github.Refusal(failure) == nil {
			waiting = item.BecauseOf(failure.Error())
		}
		if err := tried(waiting); err != nil {
			return repo, err
		}
		if failure != nil {
			return repo, retry.ClassifyUntil(fmt.Errorf("control.repo cannot be read: %w", failure), deadline)
		}
		if !repo.Private {
			return repo, flow.NoRetry(errors.New("control.repo is public, and must be private"))
		}
		return repo, nil
	})
}

// unwatched is for a call of [Control.privateRepo] whose waits no card shows.
func unwatched(item.Reason) error { return nil }

// The results of a dispatch that was not refused.
const (
	sent      = "sent"
	maybeSent = "perhaps sent; it is not repeated"
)

// dispatch sends an event at most once, and not after lapse. An error means that
// it was certainly not sent.
func dispatch[Payload any](ctx context.Context, c *Control, repo item.Repo, event string, payload Payload, lapse time.Time) (string, error) {
	return flow.Step(ctx, "dispatch", func(ctx context.Context) (string, error) {
		if flow.Repeated(ctx) {
			return maybeSent, nil
		}
		err := github.Dispatch(ctx, c.GitHub.Until(lapse), repo, event, payload)
		_, limited := github.RetryAt(err)
		switch {
		case err == nil:
			return sent, nil
		case limited, github.Refusal(err) != nil, errors.Is(err, github.ErrLapsed):
			return "", flow.NoRetry(err)
		default:
			return maybeSent, nil
		}
	})
}
