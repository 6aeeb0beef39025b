package act

import (
	"context"
	"fmt"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// Merge when green does not use GitHub's auto-merge, which goes on after a push by anyone
// with write access, and would then merge a commit that nobody has confirmed.

const (
	// greenFor is how long the checks must have been green and unchanged. A workflow that
	// another one starts, or an outside service, can add its check a little late.
	greenFor = time.Minute

	// News of the pull request wakes the run. In case none comes, it also reads the checks
	// after a delay that doubles from firstReadDelay to maxReadDelay.
	firstReadDelay = 30 * time.Second
	maxReadDelay   = 5 * time.Minute
)

// A greenWait is how far Merge when green has come. It is a step's result, so its JSON is stored data.
type greenWait struct {
	// Checks stands for the checks if they were green at the last read, and Since is when
	// they were first read that way.
	Checks string    `json:"checks,omitempty"`
	Since  time.Time `json:"since,omitzero"`

	Merged    bool   `json:"merged,omitempty"`     // pager has sent the merge
	RequestID string `json:"request_id,omitempty"` // of that merge, if GitHub has yet to handle it
}

// mergeWhenGreen is the action of MergeWhenGreen.
func (r actionRun) mergeWhenGreen(ctx context.Context) (item.Ending, error) {
	var wait greenWait
	for reads := 1; ; reads++ {
		next, err := githubStep(ctx, r, "merge if green", r.item.Repo, func(ctx context.Context, gh repoClient) (*greenWait, error) {
			return r.tryMergeIfGreen(ctx, gh, wait)
		})
		switch {
		case err != nil:
			if err := r.ignoreOutage(ctx, err); err != nil {
				return item.Ending{}, err
			}
			wait = greenWait{}
		case next == nil:
			return item.Ending{}, nil
		case next.Merged:
			return r.endAutoMerge(ctx, next.RequestID)
		default:
			wait = *next
		}
		itemChanged.Wait(ctx, "wait for the checks", string(r.item.ID), r.delayAfter(wait, reads))
	}
}

// ignoreOutage is a step that returns a failed step's error, unless that step has only run out
// of tries. Those last ten minutes, and Merge when green outlasts a longer outage.
func (r actionRun) ignoreOutage(ctx context.Context, stepErr error) error {
	goesOn, err := flow.Transact(ctx, "decide whether to go on", func(tx *store.Tx) (bool, error) {
		state, err := r.readState(tx)
		isFinal := failureReason(stepErr, state.action) == state.action.Failure
		return state.isUnderWay && !isFinal && time.Now().Before(r.action.Deadline()), err
	})
	if err != nil || goesOn {
		return err
	}
	return stepErr
}

// delayAfter returns how long the run sleeps after a read, unless news wakes it.
func (r actionRun) delayAfter(wait greenWait, reads int) time.Duration {
	if wait.Checks != "" {
		return time.Until(wait.Since.Add(greenFor))
	}
	return min(backoff.Delay(firstReadDelay, maxReadDelay, reads), time.Until(r.action.Deadline()))
}

// tryMergeIfGreen reads the pull request, and merges it if its checks have been as they
// are for long enough. It returns nil if the pull request turns out to be merged already.
func (r actionRun) tryMergeIfGreen(ctx context.Context, gh repoClient, before greenWait) (*greenWait, error) {
	if err := r.checkNoObstacle(); err != nil {
		return nil, err
	}
	shown := r.shownPull()
	pull, err := r.readUnchangedPull(ctx, gh, shown)
	if err != nil || pull.Header.Ended == item.Merged {
		return nil, err
	}
	if err := checkPullState(pull, 1); err != nil { // an unknown state is never final here
		return nil, err
	}
	checks, err := r.readChecks(ctx, gh, shown.number, pull)
	if err != nil {
		return nil, err
	}
	if err := r.checkNoObstacle(); err != nil { // these reads may have found one
		return nil, err
	}
	if err := r.actor.Records.SetActionWait(r.item.ID, r.action.At, item.Reason{}); err != nil {
		return nil, err
	}

	switch state := greenState(checks); {
	case state == "":
		return &greenWait{}, nil
	case state != before.Checks:
		return &greenWait{Checks: state, Since: time.Now().UTC()}, nil
	case time.Since(before.Since) < greenFor:
		return &before, nil
	}
	if err := checkBranchRules(checks); err != nil {
		return nil, err
	}
	requestID, err := r.sendMerge(ctx, gh, shown)
	return &greenWait{Merged: true, RequestID: requestID}, err
}

// checkNoObstacle refuses the merge if a signal has ended it: see [item.Item.WithAutoMergeChecked].
func (r actionRun) checkNoObstacle() error {
	state, err := r.loadState()
	if err != nil {
		return err
	}
	if obstacle := state.action.Failure; obstacle != (item.Reason{}) {
		return refuseFor(obstacle)
	}
	return nil
}

// greenState returns a text that changes whenever a check does, or "" unless all is green.
// The ETags tell a check that was run again from one that has stayed green.
func greenState(checks item.Checks) string {
	if !checks.Green() || len(checks.NeedsChecks) > 0 || checks.HasObjection() {
		return ""
	}
	return fmt.Sprintln(checks.Passed, checks.Skipped, checks.Versions.CheckRuns, checks.Versions.Statuses)
}

func (r actionRun) endAutoMerge(ctx context.Context, requestID string) (item.Ending, error) {
	queued, err := r.awaitMergeRequest(ctx, "merge", r.item.Repo, r.item.Thread.Number, requestID)
	switch {
	case err != nil:
		return item.Ending{}, err
	case queued:
		return item.Ending{Reason: item.Because(item.ReasonInMergeQueue)}, nil
	default:
		return item.Ending{Reason: item.Because(item.ReasonMergedWhenGreen)}, nil
	}
}
