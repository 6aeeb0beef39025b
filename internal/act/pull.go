package act

import (
	"context"
	"fmt"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// A target is a pull request as a card showed it.
type target struct {
	number     int
	head, base string
}

func (w work) target() target {
	return target{w.Thread.Number, w.Thread.Code.Head, w.Thread.Code.Base}
}

// reread reads a pull request again, and refuses if it is no longer what was
// shown. Either way its card then shows what it is.
func (w work) reread(ctx context.Context, gh line, t target) (github.Pull, error) {
	pull, err := gh.Pull(ctx, gh.repo, t.number)
	if err == nil {
		err = w.learn(pull.Signals...)
	}
	if err == nil && t.head != "" && (pull.Code.Head != t.head || pull.Code.Base != t.base) {
		err = errChanged
	}
	return pull, err
}

func (w work) shownPull(ctx context.Context, gh line) (github.Pull, error) {
	return w.reread(ctx, gh, w.target())
}

// stillOpen refuses unless the pull request is open and as it was shown.
func (w work) stillOpen(ctx context.Context, gh line) error {
	pull, err := w.shownPull(ctx, gh)
	if err == nil && pull.Page.Ended != "" {
		return refusal("it is already " + pull.Page.Ended)
	}
	return err
}

func (w work) approve(ctx context.Context) (string, error) {
	return "", w.do(ctx, "approve", func(ctx context.Context, gh line) error {
		if err := w.stillOpen(ctx, gh); err != nil {
			return err
		}
		return gh.Approve(ctx, gh.repo, w.Thread.Number, w.Thread.Code.Head)
	})
}

func (w work) allow(ctx context.Context) (string, error) {
	for _, id := range w.Thread.HeldRuns() {
		err := w.do(ctx, fmt.Sprint("allow run ", id), func(ctx context.Context, gh line) error {
			if err := w.stillOpen(ctx, gh); err != nil {
				return err
			}
			if run, err := gh.Run(ctx, gh.repo, id); err != nil || !run.Held {
				return err
			}
			return gh.AllowRun(ctx, gh.repo, id)
		})
		if err != nil {
			return "", err
		}
	}
	return "", nil
}

func (w work) merge(ctx context.Context) (string, error) {
	queued, err := w.mergeOne(ctx, "merge", w.Repo, w.target(), nil)
	if queued {
		return "it is in the merge queue", err
	}
	return "", err
}

// mergeOne merges a pull request, or puts it in its merge queue. vet, if there
// is one, may refuse it on further grounds.
func (w work) mergeOne(
	ctx context.Context, name string, repo item.Repo, t target, vet func(context.Context, line, github.Pull, item.Checks) error,
) (queued bool, err error) {
	request, err := step(ctx, w, name, repo, func(ctx context.Context, gh line) (string, error) {
		pull, err := w.reread(ctx, gh, t)
		if err != nil || pull.Page.Ended == item.Merged {
			return "", err
		}
		checks, err := mergeable(ctx, gh, pull)
		if err != nil {
			return "", err
		}
		if vet != nil {
			if err := vet(ctx, gh, pull, checks); err != nil {
				return "", err
			}
		}
		request, err := gh.Merge(ctx, gh.repo, t.number, t.head)
		// GitHub can merge and still answer with an error.
		if after, readErr := w.reread(ctx, gh, t); readErr == nil && after.Page.Ended == item.Merged {
			return "", nil
		}
		return request, err
	})
	if err != nil || request == "" {
		return false, err
	}
	return step(ctx, w, name+": join the queue", repo, func(ctx context.Context, gh line) (bool, error) {
		return true, gh.MergeResult(ctx, gh.repo, t.number, request)
	})
}
