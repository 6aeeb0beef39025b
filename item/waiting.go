package item

import (
	"slices"
	"time"
)

// ListedTurns returns the turns that wait or, if all are snoozed, those that will come back.
func (it Item) ListedTurns(now time.Time) []Turn {
	if turns := it.Turns(now); len(turns) > 0 {
		return turns
	}
	return it.Need(now).Turns
}

// WaitingSince returns when the item began to wait, by GitHub's clock: the start of the oldest
// of its [Item.ListedTurns]. It returns the zero time if the facts do not tell, as for pager's own items.
func (it Item) WaitingSince(now time.Time) time.Time {
	starts := it.factsWaitingSince()
	for _, turn := range it.ListedTurns(now) {
		starts = append(starts, turn.Since)
	}
	starts = slices.DeleteFunc(starts, time.Time.IsZero)
	if len(starts) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(starts, time.Time.Compare)
}

// factsWaitingSince returns when each thing began to wait, for the kinds whose turns may have no time.
func (it Item) factsWaitingSince() (starts []time.Time) {
	switch {
	case it.Workflow != nil && len(it.Workflow.Streak) > 0:
		starts = append(starts, it.Workflow.Streak[0].At)
	case it.Deployment != nil:
		starts = append(starts, it.Deployment.Wait.At)
	case it.Advisory != nil:
		starts = append(starts, it.Advisory.Report.At)
	case it.Notification != nil:
		starts = append(starts, it.Notification.At)
	case it.Alerts != nil:
		for _, alert := range it.Alerts.Open() {
			starts = append(starts, alert.Raised)
		}
	case it.Dependency != nil:
		for _, pull := range it.Dependency.Open() {
			starts = append(starts, pull.At)
		}
	}
	return starts
}
