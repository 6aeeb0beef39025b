package item

import (
	"fmt"
	"slices"
)

// A CheckWarning is what a merge's Confirm says of the checks. With the zero
// value it has warned of nothing.
type CheckWarning struct {
	Failing []string `json:"failing,omitempty"`
	Pending bool     `json:"pending,omitempty"`
}

// checkWarning returns what a Confirm that is drawn now says.
func (p Pull) checkWarning() CheckWarning {
	checks, known := p.HeadChecks()
	switch {
	case !known || checks.Unreadable:
		return CheckWarning{}
	case len(checks.Failed) > 0:
		return CheckWarning{Failing: slices.Sorted(slices.Values(checks.Failed))}
	default:
		return CheckWarning{Pending: checks.Pending > 0}
	}
}

// Covers reports whether the checks are no worse than the warning said.
func (w CheckWarning) Covers(checks Checks) bool {
	for _, name := range checks.Failed {
		if !slices.Contains(w.Failing, name) {
			return false
		}
	}
	return checks.Pending == 0 || w.Pending || len(w.Failing) > 0
}

// pin is the warning's part of its Confirm's pin. Its spelling must never change: see [Offer].
func (w CheckWarning) pin() string {
	if len(w.Failing) == 0 && !w.Pending {
		return ""
	}
	return fmt.Sprintf("%q %t", w.Failing, w.Pending)
}
