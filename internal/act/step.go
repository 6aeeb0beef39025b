package act

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A refusal is pager's own reason not to go ahead.
type refusal string

func (r refusal) Error() string { return string(r) }

const errChanged refusal = "it has changed since the card showed it"

// A line is a way to GitHub for one try of one step.
type line struct {
	*github.Client
	repo item.Repo // under its present name
}

// step calls GitHub about a repository, with the credential of whoever pressed.
// What may pass is tried again; a refusal ends the step, in plain words.
func step[T any](ctx context.Context, w work, name string, repo item.Repo, call func(context.Context, line) (T, error)) (T, error) {
	return flow.Step(ctx, name, func(ctx context.Context) (result T, err error) {
		if err := w.stillAllowed(); err != nil {
			return result, flow.NoRetry(err)
		}
		if repo, err = w.Records.Current(repo); err != nil {
			return result, err
		}
		client, _ := w.Credential(w.Action.By.ID)
		lapse := w.Action.At.Add(item.Lapse)
		result, err = call(ctx, line{client.Until(lapse), repo})
		return result, beforeLapse(err, lapse)
	})
}

// stillAllowed refuses an action that the settings have come to forbid since its press.
func (w work) stillAllowed() error {
	policy := w.Policy()
	switch _, known := policy.Team.InChat(w.Action.By.ID); {
	case policy.ReadOnly:
		return refusal("pager is now read-only")
	case !known:
		return refusal("they are no longer in the settings")
	case !w.mayDo(w.Action.By.ID, w.Action.Button):
		return refusal("their token is no longer in the settings")
	default:
		return nil
	}
}

// do is [step] in the item's own repository, for a call with no result.
func (w work) do(ctx context.Context, name string, call func(context.Context, line) error) error {
	_, err := step(ctx, w, name, w.Repo, func(ctx context.Context, gh line) (struct{}, error) {
		return struct{}{}, call(ctx, gh)
	})
	return err
}

// beforeLapse is [retry.Sort] for an action, which cannot wait past its lapse.
func beforeLapse(err error, lapse time.Time) error {
	_, refused := errors.AsType[refusal](err)
	limitEnd, limited := github.RetryAt(err)
	switch {
	case err == nil, github.BaseMoved(err) && time.Now().Before(lapse):
		return err
	case errors.Is(err, github.ErrLapsed):
		return flow.NoRetry(refusal("it did not go out within ten minutes"))
	case github.Refusal(err) != nil:
		return flow.NoRetry(refusal(plainly(github.Refusal(err))))
	case refused, limited && limitEnd.After(lapse), time.Now().After(lapse):
		return flow.NoRetry(err)
	default:
		return retry.Sort(err)
	}
}

// plainly gives GitHub's reason, explained where its own words mislead.
func plainly(e *github.Error) string {
	switch e.Status {
	case http.StatusMovedPermanently:
		return "GitHub says that it has moved"
	case http.StatusUnauthorized:
		return "GitHub no longer accepts the token"
	case http.StatusNotFound:
		return "GitHub says “Not Found”: it is gone, or the token may not change it"
	default:
		return fmt.Sprintf("GitHub says “%s”", e.Message)
	}
}

// learn takes in what GitHub answered, so that the card need not wait for a webhook.
func (w work) learn(signals ...item.Signal) error {
	return w.Records.Update(func(tx *store.Tx) error { return w.Intake.Take(tx, "after a press", signals...) })
}

// in returns the item under its repository's present name.
func (w work) in(gh line) item.Item {
	w.Repo = gh.repo
	return w.Item
}

// mayDo reports whether a person has the credential for a button. What speaks
// for a person on GitHub must be done with their own.
func (a *Actor) mayDo(person int64, b item.Button) bool {
	_, own := a.Credential(person)
	switch b {
	case item.Approve, item.Deploy, item.Reject:
		return own
	case item.Merge, item.MergeGreen:
		return own || a.SharedMerge || len(a.Policy().Team) == 1
	default:
		return true
	}
}
