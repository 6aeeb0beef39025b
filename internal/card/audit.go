package card

import (
	"cmp"
	"strings"

	"github.com/pager/pager/item"
)

// AuditLabel returns what the audit log calls a button, or a command if there is one.
func AuditLabel(button item.Button, command string) string {
	if command != "" {
		return "/" + command
	}
	return ButtonLabel(button)
}

// AuditOutcome returns what the audit log says of how a press ended.
func AuditOutcome(ending item.Ending, refused []item.RefusedPull) string {
	details := EndingDetails(ending, refused)
	if ending.Result == item.ResultNotDone || ending.Result == item.ResultUnknown {
		return results[ending.Result] + ": " + details
	}
	return cmp.Or(details, results[ending.Result])
}

var results = map[item.Result]string{
	item.ResultDone:     "done",
	item.ResultNotDone:  "not done",
	item.ResultUnknown:  "unknown",
	item.ResultUnderWay: "under way",
	item.ResultSent:     "sent",
}

// EndingDetails says why an action ended as it did, and which pull requests it merged or
// left unmerged. It returns "" for a plain success.
func EndingDetails(ending item.Ending, refused []item.RefusedPull) string {
	details := Reason(ending.Reason)
	if details != "" && ending.Tally.Total > 0 {
		details += ": "
	}
	details += progress(ending.Tally)
	if len(refused) == 0 {
		return details
	}
	var lines []string
	for _, pull := range refused {
		lines = append(lines, refusedPull(pull))
	}
	return details + " (not " + strings.Join(lines, "; ") + ")"
}

// PressInHistory returns a press as a line of its item's history. outcome is its [AuditOutcome].
func PressInHistory(by item.User, button item.Button, choice, outcome string) string {
	line := by.Name + " pressed " + ButtonLabel(button)
	if choice != "" {
		line += " (" + Choice(button, choice) + ")"
	}
	if outcome == results[item.ResultDone] && !button.Writes() {
		return line // such a press cannot fail
	}
	return line + ": " + outcome
}

// DroppedLines stands in for the oldest lines of a history.
func DroppedLines(n int) string {
	return count(n, "earlier line is", "earlier lines are").Visible() + " left out."
}
