package act

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A refusal is pager's own reason not to go ahead.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errChanged refusal = "it has changed since the card showed it"
	errLapsed  refusal = "it did not go out within ten minutes"
)

// The waits between an action's tries double from a second to longestWait, so
// that its card follows GitHub closely. So many tries nearly fill [item.ActionTimeout].
const (
	actionTries = 21
	longestWait = 30 * time.Second
)

// A line is a way to GitHub for one try of one step.
type line struct {
	*github.Client
	repo item.Repo // with its present name and privacy
}

// connect reads the repository first, so that nothing read from it afterwards is
// taken for public if it no longer is.
func (w work) connect(ctx context.Context, repo item.Repo) (line, error) {
	repo, err := w.Records.Current(repo)
	if err != nil {
		return line{}, err
	}
	client, _ := w.Credential(w.Action.By.ID)
	repo, err = client.CurrentRepo(ctx, repo)
	return line{client.Until(w.lapse()), repo}, err
}

func (w work) lapse() time.Time { return w.Action.At.Add(item.ActionTimeout) }

// step calls GitHub about a repository, with the credential of whoever pressed.
// What may pass is tried again; a refusal ends the step, in plain words.
func step[T any](ctx context.Context, w work, name string, repo item.Repo, call func(context.Context, line) (T, error)) (T, error) {
	return flow.Step(ctx, name, func(ctx context.Context) (result T, err error) {
		if w.Action.Key == "" { // a run from format 1, which used the step's key
			if err := w.amendAction(func(a *item.Action) { a.Key = flow.IdempotencyKey(ctx) }); err != nil {
				return result, err
			}
		}
		now, err := records.Read(w.Records, w.standing)
		if err != nil || now.recorded {
			return result, err
		}
		if err := w.stillWanted(now); err != nil {
			return result, flow.NoRetry(err)
		}
		gh, err := w.connect(ctx, repo)
		if err == nil {
			result, err = call(ctx, gh)
		}
		return result, w.failTry(ctx, err)
	})
}

// stillWanted refuses an action that has been overtaken since its press.
func (w work) stillWanted(now standing) error {
	switch {
	case !now.underWay:
		return errLapsed
	case w.Workflow != nil && now.item.Workflow.Newest.Number > w.Workflow.Newest.Number:
		return errNewerRun
	default:
		return w.stillAllowed()
	}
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

// write makes a call that changes GitHub. The record says so first, so that after
// a lost answer, a stop or a crash nobody is told that the action was not done.
func (w work) write(call func() error) error {
	var before item.Action
	err := w.amendAction(func(a *item.Action) {
		before = *a
		a.Sent, a.Unanswered = true, time.Now().UTC()
	})
	if err != nil {
		return err
	}
	failure := call()
	_, limited := github.RetryAt(failure)
	refused := limited || github.Refusal(failure) != nil || errors.Is(failure, github.ErrLapsed)
	if failure != nil && !refused {
		return failure
	}
	err = w.amendAction(func(a *item.Action) {
		a.Sent, a.Unanswered = before.Sent || !refused, before.Unanswered
	})
	if failure != nil {
		return failure
	}
	return err
}

// amendAction notes something about the action that its card does not show.
func (w work) amendAction(change func(*item.Action)) error {
	return w.Records.Update(func(tx *store.Tx) error {
		return w.Records.Amend(tx, w.ID, func(rec *records.Record) {
			rec.Item = rec.ChangeAction(w.Action.At, change)
		})
	})
}

// doOnce is [work.do] for a call that must not be repeated. If a write has gone
// out before, it first asks GitHub whether that one was carried out.
func (w work) doOnce(ctx context.Context, name string, call func(work, context.Context, line) error) error {
	return w.do(ctx, name, func(ctx context.Context, gh line) error {
		now, err := records.Read(w.Records, w.standing)
		if err != nil {
			return err
		}
		present := w
		present.Action = &now.action
		if now.action.Sent {
			done, err := w.action.isOnGitHub(present, ctx, gh)
			if err != nil || done {
				return err
			}
		}
		return call(present, ctx, gh)
	})
}

// failTry tells the engine whether a failed try is worth another, and when. If the
// failure may pass, it goes on the card.
func (w work) failTry(ctx context.Context, err error) error {
	_, refused := errors.AsType[refusal](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case refused:
		return flow.NoRetry(err)
	case errors.Is(err, github.ErrLapsed):
		return flow.NoRetry(errLapsed)
	case github.Refusal(err) != nil && !github.BaseMoved(err):
		return flow.NoRetry(refusal(plainly(github.Refusal(err))))
	}
	if noteErr := w.Records.NoteWait(w.ID, w.Action.At, err.Error()); noteErr != nil {
		return errors.Join(err, noteErr)
	}
	next, limited := github.RetryAt(err)
	if !limited {
		next = time.Now().Add(min(time.Second<<(flow.Try(ctx)-1), longestWait))
	}
	if next.After(w.lapse()) {
		return flow.NoRetry(err)
	}
	return flow.RetryAt(err, next)
}

// plainly gives GitHub's reason, explained where its own words mislead.
func plainly(e *github.Error) string {
	if e.Explanation != "" {
		return e.Explanation
	}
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
	return w.Records.Update(func(tx *store.Tx) error { return w.Intake.Apply(tx, "after a press", signals...) })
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
