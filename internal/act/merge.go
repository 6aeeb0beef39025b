package act

import (
	"context"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A mergeCondition is a button's own condition for merging, on top of GitHub's. It gets
// the pull request and its checks as they are now, and returns an error to prevent the merge.
type mergeCondition func(context.Context, repoClient, github.Pull, item.Checks) error

// merge is the action of Merge.
func (r actionRun) merge(ctx context.Context) (item.Ending, error) {
	queued, err := r.mergePull(ctx, "merge", r.item.Repo, r.shownPull(), r.checksAreAsConfirmed)
	if err != nil {
		return item.Ending{}, err
	}
	if queued {
		return item.Ending{Reason: item.Because(item.ReasonInMergeQueue)}, nil
	}
	return item.Ending{}, nil
}

// checksAreAsConfirmed is the [mergeCondition] of Merge. A check may be failing or
// pending only if the prompt that the person confirmed said so.
func (r actionRun) checksAreAsConfirmed(_ context.Context, _ repoClient, _ github.Pull, checks item.Checks) error {
	switch {
	case r.action.Warning.Covers(checks):
		return nil
	case len(checks.Failed) > 0:
		return refuse(item.ReasonNewFailingCheck)
	default:
		return refuse(item.ReasonNewPendingCheck)
	}
}

// mergePull merges a pull request, or adds it to the merge queue. It takes one step, or
// two if GitHub handles the request asynchronously.
func (r actionRun) mergePull(
	ctx context.Context, stepName string, repo item.Repo, shown shownPull, condition mergeCondition,
) (queued bool, err error) {
	requestID, err := githubStep(ctx, r, stepName, repo, func(ctx context.Context, gh repoClient) (string, error) {
		return r.tryMerge(ctx, gh, shown, condition)
	})
	if err != nil {
		return false, err
	}
	return r.awaitMergeRequest(ctx, stepName, repo, shown.number, requestID)
}

// awaitMergeRequest is a step that asks GitHub what became of a request to merge. Without a
// request's id the pull request is merged already, and there is no step.
func (r actionRun) awaitMergeRequest(
	ctx context.Context, stepName string, repo item.Repo, number int, requestID string,
) (queued bool, err error) {
	if requestID == "" {
		return false, nil
	}
	return githubStep(ctx, r, stepName+": join the queue", repo, func(ctx context.Context, gh repoClient) (bool, error) {
		return gh.MergeOutcome(ctx, gh.repo, number, requestID)
	})
}

// tryMerge returns "" once the pull request is merged, or the id of a request that GitHub
// has yet to handle. It is safe to repeat, because it reads the pull request first.
func (r actionRun) tryMerge(
	ctx context.Context, gh repoClient, shown shownPull, condition mergeCondition,
) (requestID string, err error) {
	pull, err := r.readUnchangedPull(ctx, gh, shown)
	if err != nil {
		return "", err
	}
	if pull.Header.Ended == item.Merged {
		return "", nil // by an earlier try, or by somebody else
	}
	tryNumber := flow.Try(ctx)
	if err := checkPullState(pull, tryNumber); err != nil {
		return "", err
	}
	checks, err := r.readChecks(ctx, gh, shown.number, pull)
	if err != nil {
		return "", err
	}
	if err := checkBranchRules(checks); err != nil {
		return "", err
	}
	if err := condition(ctx, gh, pull, checks); err != nil {
		return "", err
	}
	return r.sendMerge(ctx, gh, shown)
}

// sendMerge makes the call that merges, with the method that was confirmed. It returns
// what [actionRun.tryMerge] does.
func (r actionRun) sendMerge(ctx context.Context, gh repoClient, shown shownPull) (requestID string, err error) {
	mergeErr := r.write(func() (err error) {
		requestID, err = gh.Merge(ctx, gh.repo, shown.number, shown.head, r.action.Choice)
		return err
	})
	// GitHub can merge and still answer with an error, so read the pull request in any case.
	// This read is also what puts "merged" on the card, without waiting for the webhook.
	after, readErr := r.readUnchangedPull(ctx, gh, shown)
	if readErr == nil && after.Header.Ended == item.Merged {
		return "", nil
	}
	return requestID, mergeErr
}

// readChecks reads a pull request's checks from GitHub, and brings its card up to date
// with as much as could be read.
func (r actionRun) readChecks(ctx context.Context, gh repoClient, number int, pull github.Pull) (item.Checks, error) {
	checks, readErr := gh.Checks(ctx, gh.repo, pull)
	if checks.Head != "" {
		facts := item.Facts{Thread: &item.Thread{Number: number, Pull: item.Pull{Checks: checks}}}
		signal := item.Signal{Kind: item.KindPull, Repo: gh.repo, Facts: facts, FromAPI: true}
		if err := r.applySignals(signal); err != nil {
			return item.Checks{}, err
		}
	}
	return checks, readErr
}

func (actionRun) isMergedInRecords(_ *store.Tx, current item.Item) (bool, error) {
	return current.Thread.Header.Ended == item.Merged, nil
}

func (r actionRun) isMergedOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	return r.isMergedOrQueued(ctx, gh, r.item.Thread.Number)
}

func (r actionRun) isMergedOrQueued(ctx context.Context, gh repoClient, number int) (bool, error) {
	pull, err := r.readPull(ctx, gh, number)
	if err != nil {
		return false, err
	}
	if pull.Header.Ended != "" {
		return pull.Header.Ended == item.Merged, nil
	}
	queued, err := gh.InMergeQueue(ctx, gh.repo, pull)
	if github.Denied(err) { // as on a server that has no merge queues
		return false, nil
	}
	return queued, err
}
