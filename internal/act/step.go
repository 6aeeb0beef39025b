package act

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
)

// The delay between the tries of a step doubles from firstRetryDelay to maxRetryDelay.
// It stays short so that the action goes out soon after GitHub is back. With these
// delays, actionTries nearly fill [item.ActionTimeout].
const (
	actionTries     = 21
	firstRetryDelay = time.Second
	maxRetryDelay   = 30 * time.Second
)

// A repoClient calls GitHub about one repository, for one try of one step. It has the
// token of whoever confirmed the action, and sends no write after the action's deadline.
type repoClient struct {
	*github.Client
	repo item.Repo // with the name and the visibility that it has now
}

// connect returns a client for a repository. It reads the repository first. If that has
// turned private, whatever is read from it afterwards is then known to be private.
func (r actionRun) connect(ctx context.Context, repo item.Repo) (repoClient, error) {
	repo, err := r.actor.Records.CurrentRepo(repo)
	if err != nil {
		return repoClient{}, err
	}
	client, err := r.actor.clientFor(r.action.By.ID, r.item)
	if err != nil {
		return repoClient{}, err
	}
	repo, err = client.CurrentRepo(ctx, repo)
	if err != nil {
		return repoClient{}, err
	}
	return repoClient{Client: client.WithWriteDeadline(r.action.Deadline()), repo: repo}, nil
}

// itemIn returns the run's item with its repository as the client has just read it.
func (r actionRun) itemIn(gh repoClient) item.Item {
	it := r.item
	it.Repo = gh.repo
	return it
}

// githubStep is a flow step that calls GitHub about a repository. A failure that may
// pass is tried again until the action's deadline, and a refusal ends the step.
// If the records show that the action is done, the step succeeds without calling.
func githubStep[T any](
	ctx context.Context, r actionRun, name string, repo item.Repo,
	call func(context.Context, repoClient) (T, error),
) (T, error) {
	return flow.Step(ctx, name, func(ctx context.Context) (T, error) {
		var zero T
		if err := r.ensureKey(ctx); err != nil {
			return zero, err
		}
		state, err := r.loadState()
		if err != nil || state.isDone {
			return zero, err
		}
		if err := r.checkStillWanted(state); err != nil {
			return zero, r.failTry(ctx, err)
		}
		gh, err := r.connect(ctx, repo)
		if err != nil {
			return zero, r.failTry(ctx, err)
		}
		result, err := call(ctx, gh)
		if err != nil {
			return zero, r.failTry(ctx, err)
		}
		return result, nil
	})
}

// idempotentStep is [githubStep] in the item's own repository, for a try that has no
// result and that is harmless to repeat.
func (r actionRun) idempotentStep(ctx context.Context, name string, try func(context.Context, repoClient) error) error {
	_, err := githubStep(ctx, r, name, r.item.Repo, func(ctx context.Context, gh repoClient) (struct{}, error) {
		return struct{}{}, try(ctx, gh)
	})
	return err
}

// nonIdempotentStep is for a try whose write must not take effect twice, such as posting
// a comment. If a write has gone out before, it first asks GitHub whether that worked.
// That makes the try harmless to repeat. The actionRun that try gets has the stored action.
func (r actionRun) nonIdempotentStep(
	ctx context.Context, name string,
	try func(actionRun, context.Context, repoClient) error,
) error {
	return r.idempotentStep(ctx, name, func(ctx context.Context, gh repoClient) error {
		state, err := r.loadState()
		if err != nil {
			return err
		}
		current := r.withAction(state.action)
		if state.action.Sent {
			done, err := r.spec.isDoneOnGitHub(current, ctx, gh)
			if err != nil || done {
				return err
			}
		}
		return try(current, ctx, gh)
	})
}

// write makes a call that changes GitHub. It stores that the call is going out before
// making it. After a lost answer, a stop or a crash, pager then knows that the action
// may be done, and does not tell anyone that it was not.
func (r actionRun) write(call func() error) error {
	var before item.Action
	err := r.updateAction(func(action *item.Action) {
		before = *action
		action.Sent = true
		action.Unanswered = time.Now().UTC()
	})
	if err != nil {
		return err
	}

	callErr := call()
	if callErr != nil && !retry.HadNoEffect(callErr) {
		return callErr // the write stays stored as unanswered
	}

	// GitHub has accepted or refused this write, so it is no longer unanswered. What was
	// stored about earlier writes is put back, since one of those may still be in doubt.
	err = r.updateAction(func(action *item.Action) {
		action.Sent = before.Sent || callErr == nil
		action.Unanswered = before.Unanswered
	})
	if callErr != nil {
		return callErr
	}
	return err
}

// checkStillWanted refuses an action that has become pointless or forbidden since its press.
func (r actionRun) checkStillWanted(state storedState) error {
	policy := r.actor.Policy()
	_, isKnownPerson := policy.Team.FindByTelegramID(r.action.By.ID)
	switch {
	case r.action.Button == item.MergeWhenGreen && !time.Now().Before(r.action.Deadline()):
		return refuse(item.ReasonNotGreenInTime)
	case !state.isUnderWay:
		return refuse(item.ReasonNotSentInTime)
	case r.hasNewerRun(state.item):
		return refuse(item.ReasonNewerRun)
	case policy.ReadOnly:
		return refuse(item.ReasonNowReadOnly)
	case !isKnownPerson:
		return refuse(item.ReasonPersonRemoved)
	case !r.hasToken():
		return refuse(item.ReasonTokenRemoved)
	default:
		return nil
	}
}

// hasNewerRun reports whether the item is a workflow that has run again since the press.
func (r actionRun) hasNewerRun(current item.Item) bool {
	return r.item.Workflow != nil && current.Workflow.Newest.Number > r.item.Workflow.Newest.Number
}

// errNoKey keeps the outcome unknown if a run from format 1 has had no try since the upgrade.
var errNoKey = errors.New("the action has no key to look for")

// ensureKey stores a key for an action from format 1, which has none. That version left
// the step's idempotency key on GitHub, so this is the key to look for there.
func (r actionRun) ensureKey(ctx context.Context) error {
	if r.action.Key != "" {
		return nil
	}
	return r.updateAction(func(action *item.Action) { action.Key = flow.IdempotencyKey(ctx) })
}
