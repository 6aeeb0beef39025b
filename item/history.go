package item

import "time"

// A HistoryEntry is one thing that happened to an item. "pager why" lists them.
type HistoryEntry struct {
	At    time.Time    `json:"at"`
	Event HistoryEvent `json:"event"`
	// Source and Decision are set for [HistorySignal].
	Source   Source   `json:"source,omitempty"`
	Decision Decision `json:"decision,omitzero"`
	// Silence says why a card came without a sound, if it would otherwise have made one.
	Silence ReasonCode `json:"silence,omitempty"`
	// Text is the whole entry, in English, if store format 1 wrote it.
	Text string `json:"text,omitempty"`
}

// A HistoryEvent is the kind of a [HistoryEntry].
type HistoryEvent string

// The events.
const (
	HistorySignal        HistoryEvent = "signal"
	HistoryCard          HistoryEvent = "card"
	HistorySilentCard    HistoryEvent = "silent_card"
	HistoryNotice        HistoryEvent = "notice"
	HistoryPrivateNotice HistoryEvent = "private_notice"
	HistoryPage          HistoryEvent = "page"
	HistoryFolded        HistoryEvent = "folded"
	HistoryBlanked       HistoryEvent = "blanked"
)

// A Source says how a signal reached pager. It is one of the constants, or the
// name of a webhook's event, such as "issues".
type Source string

// The sources that are not webhooks.
const (
	SourcePoll        Source = "poll"
	SourceFirstPoll   Source = "first_poll"
	SourceDetails     Source = "details"
	SourcePress       Source = "press"
	SourceRepoGone    Source = "repo_gone"
	SourceTokenCheck  Source = "token_check"
	SourceAccessCheck Source = "access_check"
	SourceFailedRun   Source = "failed_run"
	SourceRetry       Source = "retry"
	SourceProposal    Source = "proposal"
	SourceQuestion    Source = "question"
	SourceWithdrawal  Source = "withdrawal"
	SourceReport      Source = "report"
	SourcePractice    Source = "practice"
)

// FetchedPrefix comes before the event's name in the [Source] of a missed webhook
// that pager has fetched from GitHub.
const FetchedPrefix = "fetched/"

// A Decision is what pager made of an item at one time, and why.
type Decision struct {
	Treatment Treatment `json:"treatment"`
	Reason    Reason    `json:"reason,omitzero"`
	Rule      int       `json:"rule,omitempty"`    // that matched, counted from 1
	Dropped   bool      `json:"dropped,omitempty"` // by that rule
	// SnoozedBy and SnoozedWith are set for [TreatSnoozed].
	SnoozedBy   string `json:"snoozed_by,omitempty"`
	SnoozedWith Button `json:"snoozed_with,omitempty"`
}

// A Treatment is what an item gets in the chat.
type Treatment string

// The treatments.
const (
	TreatUrgent   Treatment = "urgent"
	TreatPage     Treatment = "page"
	TreatSilent   Treatment = "silent"
	TreatSnoozed  Treatment = "snoozed"
	TreatQuiet    Treatment = "quiet"
	TreatAsUpdate Treatment = "as_update" // its dependency update's card stands for it
	TreatLeftOut  Treatment = "left_out"  // pager does not watch its repository, or cannot read it
)

// Decide returns what the item gets in the chat at now, and why.
func (it Item) Decide(now time.Time) Decision {
	need := it.Need(now)
	if it.Routing.Unwatched || it.Routing.Unreadable {
		// It may well need someone, and neither a rule nor a default has decided otherwise.
		return Decision{Treatment: TreatLeftOut, Reason: need.Reason}
	}
	status := it.Status(now)
	if status != StatusOpen && status != StatusSettled {
		snooze := it.Snoozed(now)
		return Decision{Treatment: TreatSnoozed, SnoozedBy: snooze.By.Name, SnoozedWith: snooze.Button}
	}
	decision := Decision{Reason: need.Reason, Rule: need.Rule, Dropped: need.Dropped}
	switch {
	case status == StatusSettled && it.IsUpdatersPull():
		decision.Treatment = TreatAsUpdate
	case status == StatusSettled:
		decision.Treatment = TreatQuiet
	case need.Urgent:
		decision.Treatment = TreatUrgent
	case need.Silent:
		decision.Treatment = TreatSilent
	default:
		decision.Treatment = TreatPage
	}
	return decision
}
