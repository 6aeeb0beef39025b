package act

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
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
	client, _ := w.Credential(w.Dialogue.Action.By.ID)
	repo, err = client.CurrentRepo(ctx, repo)
	return line{client.Until(w.lapse()), repo}, err
}

func (w work) lapse() time.Time { return w.Dialogue.Action.At.Add(item.ActionTimeout) }

// step calls GitHub about a repository, with the credential of whoever pressed.
// What may pass is tried again; a refusal ends the step, in plain words.
func step[T any](ctx context.Context, w work, name string, repo item.Repo, call func(context.Context, line) (T, error)) (T, error) {
	return flow.Step(ctx, name, func(ctx context.Context) (result T, err error) {
		if w.Dialogue.Action.Key == "" { // a run from format 1, which used the step's key
			if err := w.amendAction(func(a *item.Action) { a.Key = flow.IdempotencyKey(ctx) }); err != nil {
				return result, err
			}
		}
		now, err := records.Read(w.Records, w.standing)
		if err != nil || now.recorded {
			return result, err
		}
		if err := w.stillWanted(now); err != nil {
			return result, w.failTry(ctx, err)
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
		return refuse(item.ReasonNotSentInTime)
	case w.Workflow != nil && now.item.Workflow.Newest.Number > w.Workflow.Newest.Number:
		return refuse(item.ReasonNewerRun)
	default:
		return w.stillAllowed()
	}
}

// stillAllowed refuses an action that the settings have come to forbid since its press.
func (w work) stillAllowed() error {
	policy := w.Policy()
	switch _, known := policy.Team.InChat(w.Dialogue.Action.By.ID); {
	case policy.ReadOnly:
		return refuse(item.ReasonNowReadOnly)
	case !known:
		return refuse(item.ReasonPersonRemoved)
	case !w.mayDo(w.Dialogue.Action.By.ID, w.Dialogue.Action.Button):
		return refuse(item.ReasonTokenRemoved)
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
		return w.Records.Modify(tx, w.ID, records.NoRender, func(rec *records.Record) {
			rec.Item = rec.ChangeAction(w.Dialogue.Action.At, change)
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
		present.Dialogue.Action = &now.action
		if now.action.Sent {
			done, err := w.action.isOnGitHub(present, ctx, gh)
			if err != nil || done {
				return err
			}
		}
		return call(present, ctx, gh)
	})
}

// learn takes in what GitHub answered, so that the card need not wait for a webhook.
func (w work) learn(signals ...item.Signal) error {
	return w.Records.Update(func(tx *store.Tx) error { return w.Intake.Apply(tx, item.SourcePress, signals...) })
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
	switch b.Token() {
	case item.AnyToken:
		return true
	case item.MergeToken:
		return own || a.SharedMerge || len(a.Policy().Team) == 1
	default:
		return own
	}
}
