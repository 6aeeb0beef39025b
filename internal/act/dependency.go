package act

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// mergeGreen goes through the pull requests that the card listed. One that is
// refused costs only itself.
func (w work) mergeGreen(ctx context.Context) (string, error) {
	bumps := w.Dependency.Listed()
	var merged, queued int
	var left []string
	tally := func() string {
		s := fmt.Sprintf("%d of %d merged", merged, len(bumps))
		if queued > 0 {
			s += fmt.Sprintf(", %d queued", queued)
		}
		return s
	}
	for _, b := range bumps {
		inQueue, err := w.mergeOne(ctx, mergeStep(b), b.Repo, target{b.Number, b.Head, b.Base}, vetBump(b))
		switch {
		case err != nil:
			left = append(left, fmt.Sprintf("%s#%d: %s", b.Repo.Name, b.Number, retry.Reason(err)))
		case inQueue:
			queued++
		default:
			merged++
		}
		if err := w.advance(ctx, tally()); err != nil {
			return "", err
		}
	}
	if len(left) == 0 {
		return tally(), nil
	}
	if len(left) == len(bumps) {
		return "", refusal(strings.Join(left, "; "))
	}
	return tally() + " (not " + strings.Join(left, "; ") + ")", nil
}

func mergeStep(b item.Bump) string { return "merge " + b.Key() }

// recount follows a stop that cut a step short: GitHub may have carried out its
// call all the same. If GitHub does not answer, a webhook or a poll tells later.
func (w work) recount(ctx context.Context, stopped string) {
	bumps := w.Dependency.Listed()
	i := slices.IndexFunc(bumps, func(b item.Bump) bool { return mergeStep(b) == stopped })
	if i < 0 {
		return
	}
	flow.Attempt(ctx, "recount", func(ctx context.Context) (struct{}, error) {
		client, _ := w.Credential(w.Action.By.ID)
		pull, err := w.reread(ctx, line{client, bumps[i].Repo}, target{number: bumps[i].Number})
		if err != nil || pull.Page.Ended != item.Merged {
			return struct{}{}, flow.NoRetry(err)
		}
		return struct{}{}, w.Records.Update(func(tx *store.Tx) error {
			return w.Records.Change(tx, w.ID, records.RankPressed, func(rec *records.Record) {
				merged := slices.DeleteFunc(slices.Clone(bumps), func(b item.Bump) bool { return rec.Dependency.Bumps[b.Key()].Ended != item.Merged })
				rec.Item = rec.Advance(*w.Action, fmt.Sprintf("%d of %d merged", len(merged), len(bumps)))
			})
		})
	})
}

// vetBump refuses a pull request unless it is the bot's work alone, and green.
// Nobody has read it, so nothing less will do.
func vetBump(b item.Bump) func(context.Context, line, github.Pull, item.Checks) error {
	return func(ctx context.Context, gh line, pull github.Pull, checks item.Checks) error {
		if pull.Page.Author.Login != b.Bot || pull.Code.Fork {
			return refusal("it is not the bot's own branch")
		}
		if only, err := gh.OnlyBy(ctx, gh.repo, b.Number, b.Head, b.Bot); err != nil {
			return err
		} else if !only {
			return refusal("not all its commits are the bot's, and verified")
		}
		switch {
		case checks.Green():
			return nil
		case len(checks.Failed) > 0:
			return refusal("its checks fail")
		case checks.Pending > 0:
			return refusal("its checks are pending")
		default:
			return refusal("it has no checks")
		}
	}
}

func (w work) advance(ctx context.Context, progress string) error {
	_, err := flow.Transact(ctx, "show progress", func(tx *store.Tx) (struct{}, error) {
		return struct{}{}, w.Records.Change(tx, w.ID, records.RankPressed, func(rec *records.Record) {
			rec.Item = rec.Advance(*w.Action, progress)
		})
	})
	return err
}
