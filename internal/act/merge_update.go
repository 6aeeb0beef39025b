package act

import (
	"context"
	"maps"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// mergeUpdate is the action of MergeUpdate on a dependency update. It merges the pull
// requests that the card listed, one by one. If one is refused, the rest still go ahead.
func (r actionRun) mergeUpdate(ctx context.Context) (item.Ending, error) {
	pulls := r.item.Dependency.Listed()
	tally := item.Tally{Total: len(pulls)}
	inDoubt := false // pager gave up on a merge that GitHub may have carried out
	for _, pull := range pulls {
		shown := shownPull{number: pull.Number, head: pull.Head, base: pull.Base}
		queued, mergeErr := r.mergePull(ctx, "merge "+pull.Key(), pull.Repo, shown, r.isGreenAndByBot(pull))
		if mergeErr == nil {
			if queued {
				tally.Queued++
			} else {
				tally.Merged++
			}
		}
		var err error
		inDoubt, err = r.showProgress(ctx, mergeProgress{tally: tally, last: pull, lastErr: mergeErr, inDoubt: inDoubt})
		if err != nil {
			return item.Ending{}, err
		}
	}
	switch {
	case inDoubt:
		return item.Ending{}, refuse(item.ReasonSomeUnanswered)
	case tally.Merged+tally.Queued == 0:
		return item.Ending{}, refuse(item.ReasonAllRefused)
	default:
		return item.Ending{Tally: tally}, nil
	}
}

// isGreenAndByBot returns the [mergeCondition] of MergeUpdate. Nobody has read the pull
// request, so every commit must be a trusted bot's and every check must have passed.
func (r actionRun) isGreenAndByBot(listed item.UpdatePull) mergeCondition {
	return func(ctx context.Context, gh repoClient, pull github.Pull, checks item.Checks) error {
		if !r.actor.Policy().TrustsUpdater(listed.Bot) {
			return refuse(item.ReasonUntrustedBot)
		}
		if pull.Header.Author.Login != listed.Bot || pull.Refs.Fork {
			return refuse(item.ReasonNotBotsBranch)
		}
		onlyByBot, err := gh.AllCommitsBy(ctx, gh.repo, listed.Number, listed.Head, listed.Bot)
		if err != nil {
			return err
		}
		switch {
		case !onlyByBot:
			return refuse(item.ReasonNotBotsCommits)
		case checks.Green():
			return nil
		case len(checks.Failed) > 0:
			return refuse(item.ReasonChecksFail)
		case checks.Pending > 0:
			return refuse(item.ReasonChecksPending)
		default:
			return refuse(item.ReasonNoChecks)
		}
	}
}

// A mergeProgress is how far [actionRun.mergeUpdate] has come.
type mergeProgress struct {
	tally   item.Tally
	last    item.UpdatePull // the pull request that was tried last
	lastErr error           // why that one was not merged, or nil
	inDoubt bool            // it is not known whether an earlier one was merged
}

// showProgress is a step that puts the progress on the card. It reports whether any
// merge so far has got no clear answer.
func (r actionRun) showProgress(ctx context.Context, progress mergeProgress) (inDoubt bool, err error) {
	type stepResult struct { // its JSON is stored data
		Unanswered bool `json:"unanswered,omitempty"`
	}
	result, err := flow.Transact(ctx, "show progress", func(tx *store.Tx) (stepResult, error) {
		var result stepResult
		err := r.actor.Records.Modify(tx, r.item.ID, records.PriorityPress, func(rec *records.Record) {
			rec.Item = rec.ChangeAction(r.action.At, func(action *item.Action) {
				progress.applyTo(action)
				result.Unanswered = !action.Unanswered.IsZero()
			})
		})
		return result, err
	})
	return result.Unanswered, err
}

func (p mergeProgress) applyTo(action *item.Action) {
	if p.lastErr != nil {
		refused := map[string]item.Reason{p.last.Key(): failureReason(p.lastErr, *action)}
		maps.Copy(refused, action.Refused)
		action.Refused = refused
	}
	if p.lastErr == nil && !p.inDoubt {
		// Any write without an answer was for this pull request, and a later try succeeded.
		action.Unanswered = time.Time{}
	}
	action.Progress = p.tally
	action.Waiting = item.Reason{}
}

// countMerged returns how many of the listed pull requests the stored item has as merged.
func (r actionRun) countMerged(current item.Item) int {
	if current.Dependency == nil {
		return 0
	}
	merged := 0
	for _, pull := range r.item.Dependency.Listed() {
		if current.Dependency.Pulls[pull.Key()].Ended == item.Merged {
			merged++
		}
	}
	return merged
}

// mergedTally is [actionRun.countMerged] as a tally. It is zero if nothing is merged.
func (r actionRun) mergedTally(current item.Item) item.Tally {
	merged := r.countMerged(current)
	if merged == 0 {
		return item.Tally{}
	}
	return item.Tally{Merged: merged, Total: len(r.item.Dependency.Listed())}
}

func (r actionRun) isUpdateMergedInRecords(_ *store.Tx, current item.Item) (bool, error) {
	return r.countMerged(current) == len(r.item.Dependency.Listed()), nil
}

// isUpdateMergedOnGitHub reads every pull request, so that the card counts each one that
// is merged. They may be in different repositories, so each gets a client of its own.
func (r actionRun) isUpdateMergedOnGitHub(ctx context.Context, _ repoClient) (bool, error) {
	allMerged := true
	for _, pull := range r.item.Dependency.Listed() {
		gh, err := r.connect(ctx, pull.Repo)
		if err != nil {
			return false, err
		}
		merged, err := r.isMergedOrQueued(ctx, gh, pull.Number)
		if err != nil {
			return false, err
		}
		if !merged {
			allMerged = false
		}
	}
	return allMerged, nil
}
