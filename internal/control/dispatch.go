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

// privateRepo is a step that finds the control repository. The logs of a public
// one would show everyone what is sent there.
func (c *Control) privateRepo(ctx context.Context) (item.Repo, error) {
	return flow.Step(ctx, "check the repository", func(ctx context.Context) (item.Repo, error) {
		repo, err := c.GitHub.Repo(ctx, c.Repo)
		if err != nil {
			return repo, retry.Sort(fmt.Errorf("control.repo cannot be read: %w", err))
		}
		if !repo.Private {
			return repo, flow.NoRetry(errors.New("control.repo is public, and must be private"))
		}
		return repo, nil
	})
}

// The results of a dispatch that was not refused.
const (
	sent      = "sent"
	maybeSent = "perhaps sent; it is not repeated"
)

// dispatch sends an event at most once, and not after lapse. An error means that
// it was certainly not sent.
func dispatch[Payload any](ctx context.Context, c *Control, event string, payload Payload, lapse time.Time) (string, error) {
	repo, err := c.privateRepo(ctx)
	if err != nil {
		return "", err
	}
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
