package act

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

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
	made := progress{all: len(bumps), refused: map[string]string{}}
	for _, b := range bumps {
		inQueue, failure := w.mergeOne(ctx, "merge "+b.Key(), b.Repo, target{b.Number, b.Head, b.Base}, vetBump(b))
		switch {
		case failure != nil:
			made.refused[b.Key()] = retry.Reason(failure)
		case inQueue:
			made.queued++
		default:
			made.merged++
		}
		shown, err := w.advance(ctx, made, failure != nil || made.inDoubt)
		if err != nil {
			return "", err
		}
		made.inDoubt = shown.Unanswered
	}
	switch {
	case made.inDoubt:
		return "", refusal("GitHub did not answer every call")
	case len(made.refused) == len(bumps):
		return "", refusal("each was refused")
	default:
		return made.String(), nil
	}
}

// progress is how far the merging of an update has come.
type progress struct {
	merged, queued, all int
	refused             map[string]string // why, by [item.UpdatePull.Key]
	inDoubt             bool              // one that was given up on may be merged all the same
}

func (p progress) String() string {
	text := fmt.Sprintf("%d of %d merged", p.merged, p.all)
	if p.queued > 0 {
		text += fmt.Sprintf(", %d queued", p.queued)
	}
	return text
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

// withTally adds to a reason how many pull requests are known to be merged, if any are.
func (w work) withTally(reason string, now item.Item) string {
	merged := w.mergedIn(now)
	if merged == 0 {
		return reason
	}
	return strings.TrimPrefix(reason+": "+progress{merged: merged, all: len(w.Dependency.Listed())}.String(), ": ")
}

// refusals names, for the audit log, each pull request that was not merged.
func (w work) refusals(action item.Action) string {
	if len(action.Refused) == 0 {
		return ""
	}
	var lines []string
	for _, b := range w.Dependency.Listed() {
		if reason, refused := action.Refused[b.Key()]; refused {
			lines = append(lines, fmt.Sprintf("%s#%d: %s", b.Repo.Name, b.Number, reason))
		}
	}
	return " (not " + strings.Join(lines, "; ") + ")"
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
			return refusal("it is not the bot's own branch")
		}
		only, err := gh.OnlyBy(ctx, gh.repo, b.Number, b.Head, b.Bot)
		switch {
		case err != nil:
			return err
		case !only:
			return refusal("not all its commits are the bot's, and verified")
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

// advanced is the result of showing progress.
type advanced struct {
	Unanswered bool `json:"unanswered,omitempty"` // the fate of some write is still not known
}

// advance puts the progress on the card. Unless some pull request's fate may be in
// doubt, it forgets the writes that got no answer: a later try has settled them.
func (w work) advance(ctx context.Context, p progress, mayBeInDoubt bool) (advanced, error) {
	return flow.Transact(ctx, "show progress", func(tx *store.Tx) (result advanced, err error) {
		err = w.Records.Modify(tx, w.ID, records.PriorityPress, func(rec *records.Record) {
			rec.Item = rec.ChangeAction(w.Action.At, func(a *item.Action) {
				a.Progress, a.Refused, a.Waiting = p.String(), maps.Clone(p.refused), ""
				if !mayBeInDoubt {
					a.Unanswered = time.Time{}
				}
				result.Unanswered = !a.Unanswered.IsZero()
			})
		})
		return result, err
	})
}
