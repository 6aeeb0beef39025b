package card

import (
	"fmt"
	"strings"

	"github.com/pager/pager/item"
)

// HistoryEntry returns a line of an item's history.
func HistoryEntry(e item.HistoryEntry) string {
	if e.Text != "" {
		return e.Text
	}
	if e.Event == item.HistorySignal {
		return sourceName(e.Source) + ": " + Decision(e.Decision)
	}
	if e.Silence != "" {
		return historyEvents[e.Event] + ", as " + reasons[e.Silence]
	}
	if e.Event == item.HistorySilentCard {
		return historyEvents[e.Event] + ", as there was nothing new to page for"
	}
	return historyEvents[e.Event]
}

var historyEvents = map[item.HistoryEvent]string{
	item.HistorySignal:        "a signal arrived",
	item.HistoryCard:          "a card was sent",
	item.HistorySilentCard:    "a card was sent silently",
	item.HistoryNotice:        "a notice was sent",
	item.HistoryPrivateNotice: "a private notice was sent",
	item.HistoryPage:          "its escalation sent a page",
	item.HistoryFolded:        "it came in a storm or was already waiting, and waits in the summary",
	item.HistoryBlanked:       "its card was blanked, as the chat is public",
}

func sourceName(s item.Source) string {
	if words, known := sources[s]; known {
		return words
	}
	if event, fetched := strings.CutPrefix(string(s), item.FetchedPrefix); fetched {
		return event + ", fetched"
	}
	return string(s) // a webhook's event
}

var sources = map[item.Source]string{
	item.SourcePoll:        "polled",
	item.SourceFirstPoll:   "first look",
	item.SourceDetails:     "asked GitHub",
	item.SourcePress:       "after a press",
	item.SourceRepoGone:    "the repository is gone",
	item.SourceTokenCheck:  "a check",
	item.SourceAccessCheck: "a check of access",
	item.SourceFailedRun:   "a run failed",
	item.SourceRetry:       "a retry succeeded",
	item.SourceProposal:    "a proposal",
	item.SourceQuestion:    "a question",
	item.SourceWithdrawal:  "a withdrawal",
	item.SourcePractice:    "a request for practice",
	item.SourceReport:      "a report",
}

// Decision says where an item stands and why, in words that can follow "It".
func Decision(d item.Decision) string {
	if d.Treatment == item.TreatSnoozed {
		return fmt.Sprintf("%s, as %s pressed %s", treatments[d.Treatment], d.SnoozedBy, ButtonLabel(d.SnoozedWith))
	}
	if d.Treatment == item.TreatLeftOut {
		return treatments[d.Treatment] + ", as " + Reason(d.Reason)
	}
	return treatments[d.Treatment] + " " + DecisionReason(d)
}

var treatments = map[item.Treatment]string{
	item.TreatUrgent:   "pages urgently",
	item.TreatPage:     "pages",
	item.TreatSilent:   "shows silently",
	item.TreatSnoozed:  "stays quiet",
	item.TreatQuiet:    "stays quiet",
	item.TreatAsUpdate: "needs no card of its own",
	item.TreatLeftOut:  "is left out",
}

// DecisionReason says which rule led to a decision, if any did, and gives the reason, if it has one.
func DecisionReason(d item.Decision) string {
	decider := "by default"
	if d.Rule != 0 {
		decider = fmt.Sprint("by rule ", d.Rule)
	}
	switch {
	case d.Rule != 0 && d.Dropped:
		return decider + ", which drops it"
	case d.Reason.IsZero():
		return decider
	default:
		return decider + ", as " + Reason(d.Reason)
	}
}
