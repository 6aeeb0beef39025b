package act

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// mergeStateTries is how often a merge asks while GitHub is still working out
// whether the pull request can be merged.
const mergeStateTries = 6

// mergeable returns a pull request's present checks, or the reason not to merge
// it. It refuses what only an administrator's token could merge, as well as what
// none could. An error that is no refusal is worth another try.
func mergeable(ctx context.Context, gh line, pull github.Pull) (item.Checks, error) {
	if err := readyToJudge(pull, flow.Try(ctx)); err != nil {
		return item.Checks{}, err
	}
	checks, err := gh.Checks(ctx, gh.repo, pull)
	if err != nil {
		return checks, err
	}
	switch {
	case checks.Conflicts:
		return checks, refusal("it has conflicts")
	case checks.Stacked:
		return checks, refusal("it would also merge the pull requests below it in its stack; merge those first")
	case checks.Behind:
		return checks, refusal("a rule of its branch wants it brought up to date first")
	case checks.ByRule():
		return checks, refusal("it is blocked by a rule of its branch" + brokenRule(checks.Blockers))
	case checks.Unreadable:
		return checks, refusal("its checks could not be read")
	default:
		return checks, nil
	}
}

// readyToJudge returns an error unless the pull request is open, is no draft, and
// GitHub has worked out its state, which it does after it is first asked for.
func readyToJudge(pull github.Pull, try int) error {
	const unknown = "GitHub has not worked out whether it can be merged"
	switch state := cmp.Or(pull.State, "unknown"); {
	case pull.Header.Ended != "":
		return refusal("it is closed")
	case pull.Header.Draft || state == "draft":
		return refusal("it is a draft")
	case state == "unknown" && try < mergeStateTries:
		return errors.New(unknown)
	case state == "unknown":
		return refusal(unknown)
	default:
		return nil
	}
}

// brokenRule ends the sentence that says that a rule blocks the merge.
func brokenRule(b item.Blockers) string {
	switch {
	case b.NeedsChanges:
		return ": a review asks for changes"
	case b.NeedsApproval:
		return ": it needs an approving review"
	case len(b.NeedsChecks) > 0:
		return ": required checks have not passed (" + strings.Join(b.NeedsChecks[:min(len(b.NeedsChecks), 3)], ", ") + ")"
	default:
		return ", such as a required review or check"
	}
}
