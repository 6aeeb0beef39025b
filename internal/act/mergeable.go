package act

import (
	"strings"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

const (
	// mergeStateTries is how often a merge is tried while GitHub is still working out
	// whether the pull request can be merged.
	mergeStateTries = 6
	// maxNamedChecks is how many of the missing required checks a refusal names.
	maxNamedChecks = 3
)

// checkPullState returns an error unless the pull request is open, is not a draft, and
// has a known mergeable state. GitHub starts to work that state out only when it is
// first asked for, so an unknown state is worth another try.
func checkPullState(pull github.Pull, try int) error {
	switch {
	case pull.Header.Ended != "":
		return refuseFor(item.Reason{Code: item.ReasonEnded, Verb: item.Closed})
	case pull.Header.Draft, pull.State == "draft":
		return refuse(item.ReasonDraft)
	case pull.State == "", pull.State == "unknown":
		return failure{reason: item.Because(item.ReasonMergeStateUnknown), final: try >= mergeStateTries}
	default:
		return nil
	}
}

// checkBranchRules refuses a merge that GitHub would refuse for most people. pager cannot
// leave this to GitHub, because an administrator's token may bypass the rules.
func checkBranchRules(checks item.Checks) error {
	switch {
	case checks.Conflicts:
		return refuse(item.ReasonConflicts)
	case checks.Stacked:
		return refuse(item.ReasonStacked)
	case checks.Behind:
		return refuse(item.ReasonBehind)
	case checks.ByRule():
		return refuseFor(blockingRule(checks.Blockers))
	case checks.Unreadable:
		return refuse(item.ReasonChecksUnreadable)
	default:
		return nil
	}
}

// blockingRule says which rule of the base branch blocks the merge.
func blockingRule(blockers item.Blockers) item.Reason {
	switch {
	case blockers.NeedsChanges:
		return item.Because(item.ReasonChangesRequested)
	case blockers.NeedsApproval:
		return item.Because(item.ReasonNeedsApproval)
	case len(blockers.NeedsChecks) > 0:
		named := blockers.NeedsChecks[:min(len(blockers.NeedsChecks), maxNamedChecks)]
		return item.Reason{Code: item.ReasonNeedsChecks, Text: strings.Join(named, ", ")}
	default:
		return item.Because(item.ReasonBranchRule)
	}
}
