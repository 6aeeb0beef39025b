package act

import (
	"cmp"
	"context"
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
		return checks, refuse(item.ReasonConflicts)
	case checks.Stacked:
		return checks, refuse(item.ReasonStacked)
	case checks.Behind:
		return checks, refuse(item.ReasonBehind)
	case checks.ByRule():
		return checks, refuseFor(brokenRule(checks.Blockers))
	case checks.Unreadable:
		return checks, refuse(item.ReasonChecksUnreadable)
	default:
		return checks, nil
	}
}

// readyToJudge returns an error unless the pull request is open, is no draft, and
// GitHub has worked out its state, which it does after it is first asked for.
func readyToJudge(pull github.Pull, try int) error {
	switch state := cmp.Or(pull.State, "unknown"); {
	case pull.Header.Ended != "":
		return refuseFor(item.Reason{Code: item.ReasonEnded, Verb: item.Closed})
	case pull.Header.Draft || state == "draft":
		return refuse(item.ReasonDraft)
	case state == "unknown":
		return failure{reason: item.Because(item.ReasonMergeStateUnknown), final: try >= mergeStateTries}
	default:
		return nil
	}
}

// brokenRule says which rule of the base branch blocks the merge.
func brokenRule(b item.Blockers) item.Reason {
	switch {
	case b.NeedsChanges:
		return item.Because(item.ReasonChangesRequested)
	case b.NeedsApproval:
		return item.Because(item.ReasonNeedsApproval)
	case len(b.NeedsChecks) > 0:
		firstFew := b.NeedsChecks[:min(len(b.NeedsChecks), 3)]
		return item.Reason{Code: item.ReasonNeedsChecks, Text: strings.Join(firstFew, ", ")}
	default:
		return item.Because(item.ReasonBranchRule)
	}
}
