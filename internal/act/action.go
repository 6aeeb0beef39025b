package act

import (
	"cmp"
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

// An action is the flow behind one button. It returns anything that there is to
// say about its success beyond the usual.
type action struct {
	button item.Button
	flow   string
	do     func(work, context.Context) (detail string, err error)
}

func actions() []action {
	return []action{
		{item.Close, "close", work.close},
		{item.Post, "comment", work.comment},
		{item.Approve, "approve", work.approve},
		{item.Merge, "merge", work.merge},
		{item.MergeGreen, "merge-green", work.mergeGreen},
		{item.Allow, "allow-run", work.allow},
		{item.Rerun, "rerun", work.rerun},
		{item.Deploy, "deploy", work.decide},
		{item.Reject, "reject", work.decide},
		{item.Dismiss, "dismiss", work.dismiss},
	}
}

// work is one action on one item, which is as its card showed it at the press.
type work struct {
	*Actor
	item.Item
}

// actionTries, with waits that double from a second, nearly fill [item.Lapse].
const actionTries = 10

func (a *Actor) defineActions() error {
	a.actions = map[item.Button]*flow.Flow[item.Item, string]{}
	for _, act := range actions() {
		f, err := flow.Define(a.Engine, flow.Spec[item.Item]{
			Name: act.flow, Policy: flow.Doubling, Tries: actionTries,
			Key: func(it item.Item) string { return string(it.ID) },
			OnStop: func(ctx context.Context, it item.Item, _ flow.Stop) error {
				_, err := work{a, it}.report(ctx, "", errStopped)
				return err
			},
		}, func(ctx context.Context, it item.Item) (string, error) {
			detail, err := act.do(work{a, it}, ctx)
			return work{a, it}.report(ctx, detail, err)
		})
		if err != nil {
			return err
		}
		a.actions[act.button] = f
	}
	return nil
}

// start begins an item's action in the write that accepts its press.
func (a *Actor) start(tx *store.Tx, it item.Item) error {
	if err := a.Records.Audit(tx, it, *it.Action, "under way"); err != nil {
		return err
	}
	if it.Action.Button.IsJob() {
		return a.Control.StartJob(tx, it)
	}
	_, err := a.actions[it.Action.Button].StartIn(tx, it)
	return err
}

var errStopped = errors.New("it was stopped")

// report puts the outcome on the card and in the audit log. The run has then
// done its job, even if GitHub refused.
func (w work) report(ctx context.Context, detail string, failure error) (string, error) {
	outcome := item.Outcome{Action: *w.Action, OK: failure == nil, Detail: detail}
	if failed, ok := errors.AsType[*flow.StepError](failure); ok {
		outcome.Detail = failed.Message
	} else if failure != nil {
		outcome.Detail = failure.Error()
	}
	return flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		outcome := outcome
		err := w.Records.Change(tx, w.ID, records.RankPressed, func(rec *records.Record) {
			if errors.Is(failure, errStopped) && rec.Action != nil && rec.Action.Progress != "" {
				outcome.Detail += ": " + rec.Action.Progress
			}
			rec.Item = rec.Finish(outcome, time.Now())
		})
		result := cmp.Or(outcome.Detail, "done")
		if !outcome.OK {
			result = "not done: " + result
		}
		return result, errors.Join(err, w.Records.Audit(tx, w.Item, *w.Action, result))
	})
}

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
		if !w.mayDo(w.Action.By.ID, w.Action.Button) {
			return result, flow.NoRetry(refusal("their token is no longer in the settings"))
		}
		if repo, err = w.Records.Current(repo); err != nil {
			return result, err
		}
		client, _ := w.Credential(w.Action.By.ID)
		lapse := w.Action.At.Add(item.Lapse)
		result, err = call(ctx, line{client.Until(lapse), repo})
		return result, retryable(err, lapse)
	})
}

// do is [step] in the item's own repository, for a call with no result.
func (w work) do(ctx context.Context, name string, call func(context.Context, line) error) error {
	_, err := step(ctx, w, name, w.Repo, func(ctx context.Context, gh line) (struct{}, error) {
		return struct{}{}, call(ctx, gh)
	})
	return err
}

func retryable(err error, lapse time.Time) error {
	_, refused := errors.AsType[refusal](err)
	limitEnd, limited := github.RetryAt(err)
	switch {
	case err == nil, github.BaseMoved(err) && time.Now().Before(lapse):
		return err
	case errors.Is(err, github.ErrLapsed):
		return flow.NoRetry(refusal("it did not go out within ten minutes"))
	case github.Refusal(err) != nil:
		return flow.NoRetry(refusal(plainly(github.Refusal(err))))
	case limited && limitEnd.Before(lapse):
		return flow.RetryAt(err, limitEnd)
	case refused, limited, time.Now().After(lapse):
		return flow.NoRetry(err)
	default:
		return err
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
