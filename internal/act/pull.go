package act

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A target is a pull request as a card showed it.
type target struct {
	number     int
	head, base string
}

func (w work) target() target {
	return target{w.Thread.Number, w.Thread.Refs.Head, w.Thread.Refs.Base}
}

// reread reads a pull request again, and refuses if it is no longer what was
// shown. Either way its card then shows what it is.
func (w work) reread(ctx context.Context, gh line, t target) (github.Pull, error) {
	pull, err := gh.Pull(ctx, gh.repo, t.number)
	if err == nil {
		err = w.learn(pull.Signals...)
	}
	if err == nil && t.head != "" && (pull.Refs.Head != t.head || pull.Refs.Base != t.base) {
		err = refuse(item.ReasonChanged)
	}
	return pull, err
}

func (w work) shownPull(ctx context.Context, gh line) (github.Pull, error) {
	return w.reread(ctx, gh, w.target())
}

// stillOpen refuses unless the pull request is open and as it was shown.
func (w work) stillOpen(ctx context.Context, gh line) error {
	pull, err := w.shownPull(ctx, gh)
	if err == nil && pull.Header.Ended != "" {
		return refuseFor(item.Reason{Code: item.ReasonAlreadyEnded, Verb: pull.Header.Ended})
	}
	return err
}

func (w work) approve(ctx context.Context) (item.Ending, error) {
	return item.Ending{}, w.doOnce(ctx, "approve", work.tryApprove)
}

func (w work) tryApprove(ctx context.Context, gh line) error {
	if err := w.stillOpen(ctx, gh); err != nil {
		return err
	}
	return w.write(func() error { return gh.Approve(ctx, gh.repo, w.Thread.Number, w.Thread.Refs.Head) })
}

func (w work) approvalRecorded(_ *store.Tx, now item.Item) (bool, error) {
	word := now.Thread.MaintainerReply
	sincePress := !word.At.Before(w.Dialogue.Action.At.Truncate(time.Second))
	return word.Verb == item.Approved && strings.EqualFold(word.By.Login, w.login()) && sincePress, nil
}

func (w work) approvalOnGitHub(ctx context.Context, gh line) (bool, error) {
	return gh.Approved(ctx, gh.repo, w.Thread.Number, w.Thread.Refs.Head)
}

func (w work) allow(ctx context.Context) (item.Ending, error) {
	for _, id := range w.Thread.HeldRuns() {
		err := w.do(ctx, fmt.Sprint("allow run ", id), func(ctx context.Context, gh line) error {
			if err := w.stillOpen(ctx, gh); err != nil {
				return err
			}
			run, err := gh.Run(ctx, gh.repo, id)
			if err != nil || !run.Held {
				return err
			}
			return w.write(func() error { return gh.AllowRun(ctx, gh.repo, id) })
		})
		if err != nil {
			return item.Ending{}, err
		}
	}
	return item.Ending{}, nil
}

func (w work) allowRecorded(_ *store.Tx, now item.Item) (bool, error) {
	return !slices.ContainsFunc(w.Thread.HeldRuns(), func(id int64) bool { return now.Thread.Runs[id].Held }), nil
}

func (w work) allowOnGitHub(ctx context.Context, gh line) (bool, error) {
	for _, id := range w.Thread.HeldRuns() {
		run, err := gh.Run(ctx, gh.repo, id)
		if err != nil || run.Held {
			return false, err
		}
	}
	return true, nil
}
