package item

import "time"

// A Wake is a time at which an item changes with no signal and no press.
type Wake struct {
	At   time.Time `json:"at"`
	Step string    `json:"step"` // the step of the schedule that attends to it
}

// The steps that a [Wake] can name.
const (
	StepLater   = "later"
	StepJobs    = "jobs"
	StepReports = "reports"
	StepTokens  = "tokens"
)

// Wake returns the first such time after now, or the zero Wake.
func (it Item) Wake(now time.Time) Wake {
	next := it.Need(now).Next
	if it.Status(now) == StatusLater {
		next = next.Or(Wake{it.Triage.Snooze.Until, StepLater})
	}
	if action := it.ActiveAction(now); action != nil && action.Button.IsJob() {
		next = next.Or(Wake{action.Until, StepJobs})
	} else if action != nil {
		next = next.Or(Wake{action.Until, StepLater})
	}
	return next
}

// Or returns the earlier of two wakes, of which either may be zero.
func (w Wake) Or(other Wake) Wake {
	if w.At.IsZero() || !other.At.IsZero() && other.At.Before(w.At) {
		return other
	}
	return w
}
