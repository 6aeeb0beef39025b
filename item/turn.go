package item

import (
	"slices"
	"time"
)

// A Turn is one person's, or anyone's, part in what an item needs.
type Turn struct {
	// Person is the lower-case GitHub login of one of the team, or [Anyone].
	Person string
	Reason TurnReason
	Since  time.Time
	// Cause is what began the turn, with its text. It is zero if nobody said or did
	// anything, as for a conflict.
	Cause Activity
	// Key tells the turn from every other turn of the item, past ones too. A turn
	// whose key has not been seen is news for its person.
	Key string
	// Level is how loudly it pages. [Item.Need] fills it in, and never leaves the default.
	Level Level
	// BackFromLater is set by [Item.Turns] from the end of the turn's Later until the
	// item has its new card.
	BackFromLater bool

	part    part     // the news that the turn is; zero if it has none of its own
	waiting Timeline // the entries that give it, if it is a thread's; see [Thread.Remarks]
}

// Anyone is the [Turn.Person] of a turn that any maintainer may take.
const Anyone = ""

// A TurnReason says why it is somebody's turn. Rules match it as "reason", so it never changes.
type TurnReason string

// The reasons for anyone's turn.
const (
	TurnOutsider TurnReason = "outsider"  // an outsider waits for an answer
	TurnRule     TurnReason = "rule"      // a rule asks for a thread that would be quiet
	TurnHeldRuns TurnReason = "held_runs" // a fork's runs wait for approval
	TurnRelease  TurnReason = "release"   // a release pull request waits
	TurnApproved TurnReason = "approved"  // an outsider's pull request is approved and not merged
	TurnOther    TurnReason = "other"     // an item with no turns of its own is open
)

// The reasons for one person's turn.
const (
	TurnMention    TurnReason = "mention"
	TurnAssignment TurnReason = "assignment"
	TurnReview     TurnReason = "review"     // a review is asked for
	TurnComment    TurnReason = "comment"    // somebody has written in a thread of one's own
	TurnReply      TurnReason = "reply"      // somebody has answered in a review thread of one's own
	TurnClosed     TurnReason = "closed"     // somebody has closed one's pull request unmerged
	TurnFix        TurnReason = "fix"        // the author has acted since one asked for changes
	TurnChecks     TurnReason = "checks"     // one's pull request fails its checks
	TurnConflict   TurnReason = "conflict"   // it has a conflict
	TurnReady      TurnReason = "ready"      // it is approved and green
	TurnDequeued   TurnReason = "dequeued"   // the merge queue has dropped it
	TurnBroke      TurnReason = "broke"      // one's own commit has turned something red
	TurnDeployment TurnReason = "deployment" // a deployment waits for one's review
	TurnLater      TurnReason = "later"      // one pressed Later, and then replied
)

// TurnReasons returns every reason for a turn.
func TurnReasons() []TurnReason {
	return []TurnReason{
		TurnOutsider, TurnRule, TurnHeldRuns, TurnRelease, TurnApproved,
		TurnMention, TurnAssignment, TurnReview, TurnComment, TurnClosed, TurnReply, TurnFix,
		TurnChecks, TurnConflict, TurnReady, TurnDequeued, TurnBroke, TurnDeployment, TurnLater,
		TurnOther,
	}
}

// Turns returns the turns that wait at now: those that no rule drops and nobody has
// snoozed. An item is open exactly if it has one.
func (it Item) Turns(now time.Time) []Turn {
	turns := it.Triage.waiting(it.Need(now), now)
	for i, turn := range turns {
		turns[i].BackFromLater = slices.ContainsFunc(it.Triage.storedFor(turn.Person), func(s Snooze) bool { return s.isDue(now) })
	}
	return turns
}

// hasTurn reports whether one of the turns is a person's, or with [Anyone] anyone's.
func hasTurn(turns []Turn, person string) bool {
	return slices.ContainsFunc(turns, func(t Turn) bool { return t.Person == person })
}

// withTurn adds a turn that has its level. One comment may give a person two turns, as when
// it mentions the author. Only the louder of those is kept, or else the later. But a turn that
// began before the comment does not replace one that begins with it, which is the news.
func withTurn(turns []Turn, turn Turn) []Turn {
	twin := slices.IndexFunc(turns, func(other Turn) bool {
		return other.Person == turn.Person && turn.Cause.isComment() && other.Cause.Stamp == turn.Cause.Stamp
	})
	if twin < 0 {
		return append(turns, turn)
	}
	other := &turns[twin]
	other.waiting = other.waiting.union(turn.waiting) // whichever is kept stands for both
	turn.waiting = other.waiting
	switch {
	case other.Level.loudness() > turn.Level.loudness():
		return turns
	case other.Level == turn.Level && turn.Since.Before(other.Since):
		return turns
	default:
		return append(slices.Delete(turns, twin, twin+1), turn)
	}
}

// reason says no more than whose turn it is.
func (t Turn) reason() Reason {
	if t.Person == Anyone {
		return Because(ReasonAnyonesTurn)
	}
	return Reason{Code: ReasonPersonsTurn, To: t.Person}
}
