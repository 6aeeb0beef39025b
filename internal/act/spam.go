package act

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// closeSpam is the action of Spam. It locks and closes each thread that its Confirm named.
// If one is refused, the rest still go ahead.
func (r actionRun) closeSpam(ctx context.Context) (item.Ending, error) {
	threads := r.spamThreads()
	var tally item.Tally
	var lastErr error
	for _, thread := range threads {
		stepName := fmt.Sprint("close ", thread.Repo.ID, "#", thread.Number)
		_, err := githubStep(ctx, r, stepName, thread.Repo, func(ctx context.Context, gh repoClient) (struct{}, error) {
			return struct{}{}, r.tryCloseSpam(ctx, gh, thread)
		})
		if err != nil {
			lastErr = err
			continue
		}
		if len(threads) == 1 {
			break // there is nothing to count
		}
		tally = item.Tally{Closed: tally.Closed + 1, Total: len(threads)}
		if err := r.showTally(ctx, tally); err != nil {
			return item.Ending{}, err
		}
	}
	return item.Ending{Tally: tally}, lastErr
}

// spamThreads has the card's own thread last, so that the card stays open while Stop is of use.
func (r actionRun) spamThreads() []item.ThreadRef {
	return append(slices.Clone(r.action.Others), r.item.Ref())
}

// tryCloseSpam is safe to repeat, because it reads the thread first. It locks before it
// closes, so that a card does not settle with half of the work undone.
func (r actionRun) tryCloseSpam(ctx context.Context, gh repoClient, thread item.ThreadRef) error {
	thread.Repo = gh.repo
	left, err := r.readSpam(ctx, gh, thread)
	if err != nil {
		return err
	}
	if left.lock {
		if err := r.write(func() error { return gh.LockAsSpam(ctx, thread.Item()) }); err != nil {
			return err
		}
	}
	if !left.close {
		return nil
	}
	var closed item.Signal
	err = r.write(func() (err error) {
		closed, err = gh.Close(ctx, thread.Item(), item.NotPlanned)
		return err
	})
	if err != nil {
		return err
	}
	return r.applySignals(closed)
}

// spamWork is what is left to do about one thread.
type spamWork struct{ lock, close bool }

func (r actionRun) readSpam(ctx context.Context, gh repoClient, thread item.ThreadRef) (spamWork, error) {
	issue, err := r.readIssue(ctx, gh, thread.Item())
	if github.HasStatus(err, http.StatusGone) { // GitHub itself deletes much spam
		return spamWork{}, nil
	}
	if err != nil {
		return spamWork{}, err
	}
	ended := issue.Signal.Thread.Header.Ended
	switch {
	case ended == item.Merged:
		return spamWork{}, refuseFor(item.Reason{Code: item.ReasonAlreadyEnded, Verb: item.Merged})
	case ended == "" && issue.Locked:
		// An earlier try may have closed it, and somebody reopened it since.
		wasClosed, err := gh.ClosedSince(ctx, thread.Item(), r.action.At)
		return spamWork{close: !wasClosed}, err
	default:
		return spamWork{lock: !issue.Locked, close: ended == ""}, nil
	}
}

// showTally is a step that puts the count of closed threads on the card.
func (r actionRun) showTally(ctx context.Context, tally item.Tally) error {
	_, err := flow.Transact(ctx, "show progress", func(tx *store.Tx) (struct{}, error) {
		return struct{}{}, r.actor.Records.Modify(tx, r.item.ID, records.PriorityPress, func(rec *records.Record) {
			rec.Item = rec.ChangeAction(r.action.At, func(action *item.Action) {
				action.Progress = tally
				action.Waiting = item.Reason{}
			})
		})
	})
	return err
}

// isSpamClosedOnGitHub reads the threads until it finds one that is left to do. They may be in
// different repositories, so each gets a client of its own.
func (r actionRun) isSpamClosedOnGitHub(ctx context.Context, _ repoClient) (bool, error) {
	for _, thread := range r.spamThreads() {
		gh, err := r.connect(ctx, thread.Repo)
		if err != nil {
			return false, err
		}
		left, err := r.readSpam(ctx, gh, thread)
		if _, isRefused := errors.AsType[failure](err); isRefused {
			return false, nil
		}
		if err != nil || left != (spamWork{}) {
			return false, err
		}
	}
	return true, nil
}
