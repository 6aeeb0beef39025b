package item

import (
	"cmp"
	"slices"
	"time"
)

// Checks is what stands between a pull request's head commit and a merge: its checks,
// its reviews and the base branch's rules. The stamp is the time at which GitHub was asked.
type Checks struct {
	Stamp
	Head string `json:"head"`

	// These count the newest run of each check, and each commit status.
	Passed  int      `json:"passed,omitempty"`
	Pending int      `json:"pending,omitempty"`
	Skipped int      `json:"skipped,omitempty"` // or neutral
	Failed  []string `json:"failed,omitempty"`  // by name; "" is one whose name is not known
	// Overall is set if some checks could not be read one by one. GitHub's overall
	// state is then counted as one check, where it adds to what could be read.
	Overall bool `json:"overall,omitempty"`
	// Unreadable is set if some checks could not be read, and neither could the overall
	// state. What is counted is true, but any other check may be failing.
	Unreadable bool `json:"unreadable,omitempty"`
	// FailedRuns are the workflow runs that have failed, and that GitHub may run again.
	FailedRuns []Attempt `json:"failed_runs,omitempty"`
	// FirstFailure is the oldest workflow run with a failure. The run may still go on.
	FirstFailure Attempt `json:"first_failure,omitzero"`
	// PassedReruns are the workflow runs that have passed, but not at their first attempt.
	PassedReruns []Attempt `json:"passed_reruns,omitempty"`

	Reviews
	Blockers
	Versions CheckVersions `json:"versions,omitzero"`
	Since    ChecksSince   `json:"since,omitzero"`
}

// An Attempt is one attempt of a workflow run. It is printed into seals with fmt.Sprint,
// so it must keep exactly these fields.
type Attempt struct {
	Run    int64 `json:"run"`
	Number int   `json:"number"`
}

// ChecksSince says when pager first found each state that is the author's turn. A time is
// zero while that is not so.
type ChecksSince struct {
	Failing  time.Time `json:"failing,omitzero"`
	Conflict time.Time `json:"conflict,omitzero"`
	Ready    time.Time `json:"ready,omitzero"` // to be merged
}

// merge returns the newer checks, with their [ChecksSince]. A state lasts until GitHub
// says that it is over. So a rerun, or a read that fails, does not page the author again.
func (c Checks) merge(o Checks) Checks {
	older, newer := c, o
	if compareFacts(c, o) > 0 {
		older, newer = o, c
	}
	before := older.Since
	if older.Head != newer.Head {
		before = ChecksSince{Conflict: before.Conflict}
	}
	since := func(known, before time.Time, isSo, inDoubt bool) time.Time {
		switch {
		case isSo:
			return cmp.Or(before, known, newer.At)
		case inDoubt:
			return cmp.Or(before, known)
		default:
			return time.Time{}
		}
	}
	mergeStateUnknown := newer.Versions.MergeState == "" || newer.Versions.MergeState == "unknown"
	newer.Since = ChecksSince{
		Failing:  since(newer.Since.Failing, before.Failing, len(newer.Failed) > 0, newer.Pending > 0 || newer.Unreadable),
		Conflict: since(newer.Since.Conflict, before.Conflict, newer.Conflicts, mergeStateUnknown),
		Ready:    since(newer.Since.Ready, before.Ready, newer.approvedAndGreen(), newer.Unreadable),
	}
	return newer
}

// approvedAndGreen reports whether only Merge is left. A commit without checks counts once
// it has itself been approved: just after a push, its checks may not have begun.
func (c Checks) approvedAndGreen() bool {
	counts := func(login string) bool { return !slices.Contains(c.Uncounted, login) }
	approvesHead := func(login string) bool { return counts(login) && !slices.Contains(c.Outdated, login) }
	approved := slices.ContainsFunc(c.Approvers, counts) && !c.HasObjection()
	hasNoChecks := c.Passed+c.Pending+len(c.Failed) == 0 && !c.Unreadable
	green := c.Green() || (hasNoChecks && slices.ContainsFunc(c.Approvers, approvesHead))
	blocked := c.Conflicts || c.NeedsApproval || c.NeedsChanges || len(c.NeedsChecks) > 0
	return approved && green && !blocked
}

// Green reports whether there are checks, and all have passed.
func (c Checks) Green() bool {
	return c.Passed > 0 && c.Pending == 0 && len(c.Failed) == 0 && !c.Unreadable
}

// Reviews are the logins of those whose review of a pull request stands.
type Reviews struct {
	Approvers []string `json:"approvers,omitempty"`
	Objectors []string `json:"objectors,omitempty"` // those who asked for changes

	Outdated   []string `json:"outdated,omitempty"`   // approvers of an older commit
	Uncounted  []string `json:"uncounted,omitempty"`  // reviewers without write access
	Unverified []string `json:"unverified,omitempty"` // reviewers whose access GitHub did not tell
}

// HasObjection reports whether somebody whose review may count has asked for changes.
func (r Reviews) HasObjection() bool {
	return slices.ContainsFunc(r.Objectors, func(login string) bool { return !slices.Contains(r.Uncounted, login) })
}

// Blockers are what keeps a pull request from being merged.
type Blockers struct {
	Conflicts     bool     `json:"conflicts,omitempty"`
	Behind        bool     `json:"behind,omitempty"`         // its branch must first be brought up to date
	Stacked       bool     `json:"stacked,omitempty"`        // an open pull request is below it in a stack
	NeedsApproval bool     `json:"needs_approval,omitempty"` // it has fewer approvals than are required
	NeedsChanges  bool     `json:"needs_changes,omitempty"`  // a review that asks for changes blocks it
	NeedsChecks   []string `json:"needs_checks,omitempty"`   // the required checks that have not passed
	OtherRule     bool     `json:"other_rule,omitempty"`     // it is blocked, and none of the above says why
}

// ByRule reports whether a rule of the base branch blocks the merge.
func (b Blockers) ByRule() bool {
	return b.NeedsApproval || b.NeedsChanges || len(b.NeedsChecks) > 0 || b.OtherRule
}

// CheckVersions identify the answers that [Checks] were made from, so that
// polling can tell cheaply whether they still hold. Each is empty if that answer
// was not had.
type CheckVersions struct {
	Pull      string `json:"pull,omitempty"`       // an ETag
	CheckRuns string `json:"check_runs,omitempty"` // the first page's ETag
	Statuses  string `json:"statuses,omitempty"`   // likewise
	Paged     bool   `json:"paged,omitempty"`      // one of those two lists had more pages

	MergeState string `json:"merge_state,omitempty"` // GitHub's mergeable_state
	Rollup     string `json:"rollup,omitempty"`      // GitHub's overall state, or [NoRollup]
}

// NoRollup is the overall state of a commit that has no checks.
const NoRollup = "NONE"
