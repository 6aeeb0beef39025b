package item

import "time"

// A Wake is a time at which an item changes with no signal and no press, such as the
// end of a Later.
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

// Wake returns the next time after now at which the item changes by itself, or the zero Wake.
func (it Item) Wake(now time.Time) Wake {
	next := it.Need(now).Next
	for _, snooze := range it.Snoozes(now) {
		if snooze.Button == Later {
			next = next.Earlier(Wake{At: snooze.Until, Step: StepLater})
		}
	}
	if action := it.ActiveAction(now); action != nil {
		timeout := Wake{At: action.Until, Step: StepLater}
		if action.Button.IsJob() {
			timeout.Step = StepJobs
		}
		next = next.Earlier(timeout)
	}
	if autoMerge := it.ActiveAutoMerge(now); autoMerge != nil {
		next = next.Earlier(Wake{At: autoMerge.Until, Step: StepLater})
	}
	return next
}

// Earlier returns the earlier of two wakes, of which either may be zero.
func (w Wake) Earlier(other Wake) Wake {
	switch {
	case w.At.IsZero():
		return other
	case other.At.IsZero():
		return w
	case other.At.Before(w.At):
		return other
	default:
		return w
	}
}
