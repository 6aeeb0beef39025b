package card

import (
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// A mark comes before the title of an item that is not open, on its card and in its
// topic's name. A snoozed item has the icon of the button that was pressed.
const (
	markFinished = "✅" // closed, merged, green or deployed
	markAnswered = "↪️"
	markUnmerged = "🚫" // closed without a merge
	markRejected = "⛔"
	markQuiet    = "⚪" // it needs nobody for any other reason
)

// markOf returns an item's mark, or "" if it is open.
func markOf(it item.Item, now time.Time) string {
	status, need := it.Status(now), it.Need(now)
	mark := wordingOf(it.Kind).mark
	onlyDropped := need.Dropped && !need.Ended
	switch {
	case status == item.StatusOpen:
		return ""
	case status != item.StatusSettled:
		return wordings[it.Snoozed(now).Button].icon
	case mark == nil, onlyDropped:
		return markQuiet
	default:
		return mark(it)
	}
}

func threadMark(it item.Item) string {
	ended := it.Thread.Header.Ended
	switch {
	case ended == item.Closed && it.Kind == item.KindPull:
		return markUnmerged
	case ended == item.Closed, ended == item.Merged:
		return markFinished
	case ended == item.Answered, ended == "" && it.Thread.LastAnswer().Verb != "":
		return markAnswered
	default:
		return markQuiet
	}
}

func workflowMark(it item.Item) string {
	switch w := it.Workflow; {
	case w.Newest.Result == item.Rejected:
		return markRejected
	case w.IsRed(), w.Newest.Result.IsDeliberate(), w.Green.Result != item.Passed:
		return markQuiet
	default:
		return markFinished
	}
}

func deploymentMark(it item.Item) string {
	decision, decided := it.Deployment.Decided()
	switch {
	case decided && decision.State == "approved":
		return markFinished
	case decided && decision.State == "rejected":
		return markRejected
	default:
		return markQuiet
	}
}

func alertsMark(item.Item) string { return markFinished }

func advisoryMark(it item.Item) string {
	if ended := it.Advisory.State.Ended; ended == item.Closed || ended == item.Published {
		return markFinished
	}
	return markQuiet
}

func dependencyMark(it item.Item) string {
	anyEndedAs := func(verb item.Verb) bool {
		return slices.ContainsFunc(it.Dependency.All(), func(pull item.UpdatePull) bool { return pull.Ended == verb })
	}
	switch {
	case anyEndedAs(item.Merged):
		return markFinished
	case anyEndedAs(item.Closed):
		return markUnmerged
	default:
		return markQuiet
	}
}

func questionMark(it item.Item) string {
	if it.Question.Answer != nil {
		return markAnswered
	}
	return markQuiet
}
