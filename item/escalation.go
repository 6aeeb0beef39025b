package item

import (
	"slices"
	"time"
)

// An Escalation is the paging of one person after another for an urgent card, until
// somebody answers. Each new urgent card begins a new one. The methods take a nil
// Escalation for an item that has never had one.
type Escalation struct {
	Began time.Time `json:"began"`
	Ended time.Time `json:"ended,omitzero"` // when somebody answered, or the item stopped being urgent
	// First is the Telegram id of someone to page before whoever is on call, or zero.
	First int64 `json:"first,omitempty"`
	// SharesPage is set if the first step may be a line on a page that has already sounded.
	SharesPage bool `json:"shares_page,omitempty"`

	Steps []EscalationStep `json:"steps,omitempty"`
	Due   time.Time        `json:"due,omitzero"`    // of the next step
	Next  string           `json:"next,omitempty"`  // the login that the next step is expected to page
	Pages []PageMessage    `json:"pages,omitempty"` // the last few pages that list the item

	Rerun *PressedRerun `json:"rerun,omitempty"`
}

// An EscalationStep is one page, or one person who was skipped.
type EscalationStep struct {
	Addressee
	Round  int        `json:"round"` // counted from 1
	At     time.Time  `json:"at"`
	Result StepResult `json:"result"`
}

// An Addressee is whom a page is for. Without a person, that is the item's whole chat.
type Addressee struct {
	Person int64  `json:"person,omitempty"` // their Telegram id
	Login  string `json:"login,omitempty"`
	Final  bool   `json:"final,omitempty"` // the chat is told that nobody has answered
}

// A StepResult is what became of an [EscalationStep].
type StepResult string

// The results.
const (
	StepPending     StepResult = "pending" // its page is still to be sent
	StepInPrivate   StepResult = "private"
	StepInGroup     StepResult = "group"
	StepAway        StepResult = "away"
	StepUnreachable StepResult = "unreachable"
)

// WasSent reports whether the step's page went out.
func (s EscalationStep) WasSent() bool { return s.Result == StepInPrivate || s.Result == StepInGroup }

// A PageMessage is where a page is in Telegram.
type PageMessage struct {
	Chat int64 `json:"chat"`
	ID   int64 `json:"id"`
}

// A PressedRerun remembers who pressed Rerun, to page them if the run fails again.
type PressedRerun struct {
	By      int64   `json:"by"`
	Run     int64   `json:"run"`
	Failure Version `json:"failure"` // the one that they saw
}

// IsUnanswered reports whether the item still waits for an answer, even if all rounds are over.
func (e *Escalation) IsUnanswered() bool { return e != nil && e.Ended.IsZero() }

// IsUnderWay reports whether a step is still to come.
func (e *Escalation) IsUnderWay() bool {
	last := e.LastStep()
	gaveUp := last.Final && last.Result != StepPending
	return e.IsUnanswered() && !gaveUp
}

// LastStep returns the newest step, or the zero step.
func (e *Escalation) LastStep() EscalationStep {
	if e == nil || len(e.Steps) == 0 {
		return EscalationStep{}
	}
	return e.Steps[len(e.Steps)-1]
}

// Clone returns a copy that can be changed.
func (e *Escalation) Clone() *Escalation {
	clone := *e
	clone.Steps = slices.Clone(e.Steps)
	clone.Pages = slices.Clone(e.Pages)
	return &clone
}

// Escalated returns the item with a new escalation, for which no earlier Ack counts.
func (it Item) Escalated(sharesPage bool, now time.Time) Item {
	fresh := Escalation{Began: now, SharesPage: sharesPage}
	if it.Escalation != nil {
		fresh.Pages = it.Escalation.Pages
	}
	if it.RerunHasFailed() {
		fresh.First = it.Escalation.Rerun.By
	}
	it.Escalation = &fresh
	return it
}

// RerunHasFailed reports whether a run for which somebody pressed Rerun, since the
// escalation began, has failed again.
func (it Item) RerunHasFailed() bool {
	if it.Escalation == nil || it.Escalation.Rerun == nil || !it.Workflow.IsRed() {
		return false
	}
	rerun, red := it.Escalation.Rerun, it.Workflow.Red
	return red.ID == rerun.Run && red.version().after(rerun.Failure)
}

// WithAnswers returns the item with its escalation ended, if anybody has answered since that
// began. Call it at each change: an action answers, and the item holds that only for a time.
func (it Item) WithAnswers(now time.Time) Item {
	if it.Escalation == nil {
		return it
	}
	e := *it.Escalation
	sinceBegan := func(at time.Time) bool { return !at.Before(e.Began) }
	action := it.Dialogue.Action
	acted := action != nil && sinceBegan(action.At)
	snoozed := slices.ContainsFunc(it.Triage.stored(), func(s Snooze) bool { return sinceBegan(s.At) })
	isUrgent := it.Status(now) == StatusOpen && it.Need(now).Urgent
	if e.Ended.IsZero() && (acted || snoozed || !isUrgent || it.Acknowledged(now) != nil) {
		e.Ended = now
	}
	if acted && action.Button == Rerun && it.Workflow != nil && e.Rerun == nil {
		e.Rerun = &PressedRerun{By: action.By.ID, Run: it.Workflow.Red.ID, Failure: it.Workflow.Red.version()}
	}
	if e.Rerun != nil && !it.Workflow.IsRed() {
		e.Rerun = nil
	}
	it.Escalation = &e
	return it
}
