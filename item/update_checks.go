package item

import "time"

// UpdateChecks sums up the [Checks] of an [UpdatePull]. Its stamp is the time at which GitHub was asked.
type UpdateChecks struct {
	Stamp
	Head  string     `json:"head"`
	State CheckState `json:"state"`
}

// A CheckState is all of a commit's checks in one word.
type CheckState string

// The states.
const (
	ChecksUnknown CheckState = ""
	ChecksFailing CheckState = "failing"
	ChecksPending CheckState = "pending"
	ChecksPassed  CheckState = "passed"
	ChecksAbsent  CheckState = "absent" // there are none, or all were skipped
)

// State returns the checks in one word.
func (c Checks) State() CheckState {
	switch {
	case len(c.Failed) > 0:
		return ChecksFailing
	case c.Pending > 0:
		return ChecksPending
	case c.Unreadable:
		return ChecksUnknown
	case c.Passed > 0:
		return ChecksPassed
	default:
		return ChecksAbsent
	}
}

// CheckState returns the state of the checks of the present head.
func (p UpdatePull) CheckState() CheckState {
	if p.Checks.Head != p.Head {
		return ChecksUnknown
	}
	return p.Checks.State
}

// UpdatesToCheck returns the pull requests whose checks should be read for a dependency
// update's card, after news of this item. For an update, they are the listed ones whose
// checks it lacks. For one of those pull requests, it is that one, since the news may be of its checks.
func (it Item) UpdatesToCheck(now time.Time) (pulls []ID) {
	if it.IsUpdatersPull() && !it.IsOwned() && it.Thread.Checks.Head != "" && it.Thread.Header.Ended == "" {
		return []ID{it.ID}
	}
	if it.Dependency == nil || it.Status(now) == StatusSettled {
		return nil
	}
	for _, pull := range it.Dependency.Listed() {
		if pull.Checks.Head != pull.Head {
			pulls = append(pulls, ThreadID(KindPull, pull.Repo.ID, pull.Number))
		}
	}
	return pulls
}
