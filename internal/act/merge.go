package act

import (
	"context"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A vetting may refuse a pull request that GitHub would merge, given its present checks.
type vetting func(context.Context, line, github.Pull, item.Checks) error

func (w work) merge(ctx context.Context) (item.Ending, error) {
	queued, err := w.mergeOne(ctx, "merge", w.Repo, w.target(), w.vetChecks)
	if queued && err == nil {
		return item.Ending{Reason: item.Because(item.ReasonInMergeQueue)}, nil
	}
	return item.Ending{}, err
}

// vetChecks refuses checks that are worse than Confirm said.
func (w work) vetChecks(_ context.Context, _ line, _ github.Pull, checks item.Checks) error {
	switch {
	case w.Dialogue.Action.Warning.Covers(checks):
		return nil
	case len(checks.Failed) > 0:
		return refuse(item.ReasonNewFailingCheck)
	default:
		return refuse(item.ReasonNewPendingCheck)
	}
}

// learnChecks corrects the pull request's card with the checks that a merge has read.
func (w work) learnChecks(gh line, number int, checks item.Checks) error {
	if checks.Head == "" {
		return nil
	}
	thread := &item.Thread{Number: number, Pull: item.Pull{Checks: checks}}
	return w.learn(item.Signal{Kind: item.KindPull, Repo: gh.repo, Facts: item.Facts{Thread: thread}, FromAPI: true})
}

// mergeOne merges a pull request, or puts it in its merge queue.
func (w work) mergeOne(ctx context.Context, name string, repo item.Repo, t target, vet vetting) (queued bool, err error) {
	request, err := step(ctx, w, name, repo, func(ctx context.Context, gh line) (string, error) {
		return w.tryMerge(ctx, gh, t, vet)
	})
	if err != nil || request == "" {
		return false, err
	}
	return step(ctx, w, name+": join the queue", repo, func(ctx context.Context, gh line) (bool, error) {
		return gh.MergeOutcome(ctx, gh.repo, t.number, request)
	})
}

// tryMerge returns the id of a request that GitHub has yet to deal with, or "" once it is merged.
func (w work) tryMerge(ctx context.Context, gh line, t target, vet vetting) (request string, err error) {
	pull, err := w.reread(ctx, gh, t)
	if err != nil || pull.Header.Ended == item.Merged {
		return "", err
	}
	checks, obstacle := mergeable(ctx, gh, pull)
	if err := w.learnChecks(gh, t.number, checks); err != nil {
		return "", err
	}
	if obstacle != nil {
		return "", obstacle
	}
	if err := vet(ctx, gh, pull, checks); err != nil {
		return "", err
	}
	err = w.write(func() (err error) {
		request, err = gh.Merge(ctx, gh.repo, t.number, t.head)
		return err
	})
	// GitHub can merge and still answer with an error.
	if after, readErr := w.reread(ctx, gh, t); readErr == nil && after.Header.Ended == item.Merged {
		return "", nil
	}
	return request, err
}

func (work) mergeRecorded(_ *store.Tx, now item.Item) (bool, error) {
	return now.Thread.Header.Ended == item.Merged, nil
}

func (w work) mergeOnGitHub(ctx context.Context, gh line) (bool, error) {
	return w.isMerged(ctx, gh, w.Thread.Number)
}

// isMerged reports whether a pull request is merged, or is in its merge queue.
func (w work) isMerged(ctx context.Context, gh line, number int) (bool, error) {
	pull, err := w.reread(ctx, gh, target{number: number})
	if err != nil {
		return false, err
	}
	if pull.Header.Ended != "" {
		return pull.Header.Ended == item.Merged, nil
	}
	queued, err := gh.InMergeQueue(ctx, gh.repo, pull)
	if github.Denied(err) { // as where there are no merge queues
		return false, nil
	}
	return queued, err
}
