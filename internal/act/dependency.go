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

// mergeGreen goes through the pull requests that the card listed. One that is
// refused costs only itself.
func (w work) mergeGreen(ctx context.Context) (item.Ending, error) {
	pulls := w.Dependency.Listed()
	tally := item.Tally{Total: len(pulls)}
	inDoubt := false // a pull request that was given up on may be merged all the same
	for _, pull := range pulls {
		shown := target{number: pull.Number, head: pull.Head, base: pull.Base}
		queued, mergeErr := w.mergeOne(ctx, "merge "+pull.Key(), pull.Repo, shown, vetBump(pull))
		if mergeErr == nil && queued {
			tally.Queued++
		}
		if mergeErr == nil && !queued {
			tally.Merged++
		}
		var err error
		inDoubt, err = w.showProgress(ctx, progress{tally: tally, last: pull, lastErr: mergeErr, inDoubt: inDoubt})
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

// mergedIn counts the pull requests that the card listed and that are merged by now.
func (w work) mergedIn(now item.Item) (merged int) {
	for _, b := range w.Dependency.Listed() {
		if now.Dependency != nil && now.Dependency.Pulls[b.Key()].Ended == item.Merged {
			merged++
		}
	}
	return merged
}

// tallyIn counts an update's pull requests that are known to be merged, if any are.
func (w work) tallyIn(now item.Item) item.Tally {
	merged := w.mergedIn(now)
	if merged == 0 {
		return item.Tally{}
	}
	return item.Tally{Merged: merged, Total: len(w.Dependency.Listed())}
}

func (w work) updateRecorded(_ *store.Tx, now item.Item) (bool, error) {
	return w.mergedIn(now) == len(w.Dependency.Listed()), nil
}

func (w work) updateOnGitHub(ctx context.Context, _ line) (bool, error) {
	all := true
	for _, b := range w.Dependency.Listed() {
		gh, err := w.connect(ctx, b.Repo)
		if err != nil {
			return false, err
		}
		merged, err := w.isMerged(ctx, gh, b.Number)
		if err != nil {
			return false, err
		}
		all = all && merged
	}
	return all, nil
}

// vetBump refuses a pull request unless it is the bot's work alone, and green.
// Nobody has read it, so nothing less will do.
func vetBump(b item.UpdatePull) vetting {
	return func(ctx context.Context, gh line, pull github.Pull, checks item.Checks) error {
		if pull.Header.Author.Login != b.Bot || pull.Refs.Fork {
			return refuse(item.ReasonNotBotsBranch)
		}
		only, err := gh.OnlyBy(ctx, gh.repo, b.Number, b.Head, b.Bot)
		switch {
		case err != nil:
			return err
		case !only:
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

// progress is how far the merging of an update has come.
type progress struct {
	tally   item.Tally
	last    item.UpdatePull // the pull request that was tried last
	lastErr error           // why it was not merged
	inDoubt bool            // the fate of an earlier one is not known
}

// showProgress puts the progress on the card. It reports whether some write is still
// without an answer.
func (w work) showProgress(ctx context.Context, p progress) (inDoubt bool, err error) {
	type result struct {
		Unanswered bool `json:"unanswered,omitempty"`
	}
	shown, err := flow.Transact(ctx, "show progress", func(tx *store.Tx) (result, error) {
		var shown result
		err := w.Records.Modify(tx, w.ID, records.PriorityPress, func(rec *records.Record) {
			rec.Item = rec.ChangeAction(w.Dialogue.Action.At, func(a *item.Action) {
				p.applyTo(a)
				shown.Unanswered = !a.Unanswered.IsZero()
			})
		})
		return shown, err
	})
	return shown.Unanswered, err
}

func (p progress) applyTo(a *item.Action) {
	if p.lastErr != nil {
		refused := map[string]item.Reason{p.last.Key(): reasonFor(p.lastErr, *a)}
		maps.Copy(refused, a.Refused)
		a.Refused = refused
	}
	if p.lastErr == nil && !p.inDoubt {
		a.Unanswered = time.Time{} // a later try has settled any write that got no answer
	}
	a.Progress = p.tally
	a.Waiting = item.Reason{}
}
