package item

import (
	"slices"
	"time"
)

// This file has the rules of Merge when green. Its action waits in [Dialogue.AutoMerge].

// autoMergeTimeout is how long it waits for the checks.
const autoMergeTimeout = 24 * time.Hour

// ActiveAutoMerge returns the action of a Merge when green that is waiting, or nil.
func (it Item) ActiveAutoMerge(now time.Time) *Action {
	if it.Dialogue.AutoMerge == nil || !it.Dialogue.AutoMerge.Until.After(now) {
		return nil
	}
	return it.Dialogue.AutoMerge
}

// mayTurnGreen reports whether checks are pending, and nothing is known that would end the wait for them.
func (t Thread) mayTurnGreen() bool {
	checks, known := t.HeadChecks()
	if !known || checks.Unreadable || checks.Pending == 0 {
		return false
	}
	return len(checks.Failed) == 0 && !checks.Conflicts && !checks.HasObjection()
}

// withAutoMergeCancel returns a card's offers while Merge when green waits. Its Cancel takes
// the place of the buttons that merge.
func (it Item) withAutoMergeCancel(offers []Offer) []Offer {
	cancel := Offer{Button: Cancel, Choice: string(MergeWhenGreen), pin: it.Dialogue.AutoMerge.Key}
	return append(slices.DeleteFunc(offers, func(o Offer) bool { return o.Button.Merges() }), cancel)
}

// WithAutoMergeChecked returns the item after a signal. If its facts now end a waiting Merge
// when green, that is stored as the action's Failure, for its run to report. So a failed
// check or a push ends it even if that is undone before the run next asks GitHub.
func (it Item) WithAutoMergeChecked() Item {
	waiting := it.Dialogue.AutoMerge
	if waiting == nil || waiting.Failure != (Reason{}) {
		return it
	}
	obstacle := it.Thread.obstacleTo(*waiting)
	if obstacle == (Reason{}) {
		return it
	}
	return it.ChangeAction(waiting.At, func(a *Action) { a.Failure = obstacle })
}

// obstacleTo returns what ends a Merge when green, or the zero Reason.
func (t Thread) obstacleTo(autoMerge Action) Reason {
	checks, known := t.HeadChecks()
	pressedAt := autoMerge.At.Truncate(time.Second) // GitHub's times are whole seconds
	objection := t.Timeline.newest(func(e Entry) bool { return e.Verb == RequestedChanges })
	switch {
	case autoMerge.Seal != (Offer{pin: t.Refs.pin()}).Seal():
		return Because(ReasonChanged)
	case t.Header.Ended == Merged:
		return Reason{} // that is what was wanted
	case t.Header.Ended != "":
		return Reason{Code: ReasonEnded, Verb: t.Header.Ended}
	case t.Header.Draft:
		return Because(ReasonDraft)
	case !objection.At.Before(pressedAt), known && checks.HasObjection():
		return Because(ReasonObjection)
	case known && len(checks.Failed) > 0:
		return Because(ReasonChecksFail)
	default:
		return Reason{}
	}
}

// WakesAutoMerge reports whether a signal has brought what a Merge when green waits for: green
// checks, or its end. before is the item as it was.
func (it Item) WakesAutoMerge(before Item) bool {
	if it.Dialogue.AutoMerge == nil || before.Dialogue.AutoMerge == nil {
		return false
	}
	turnedGreen := it.Thread.isGreen() && !before.Thread.isGreen()
	failed := it.Dialogue.AutoMerge.Failure != before.Dialogue.AutoMerge.Failure
	return turnedGreen || failed || it.Thread.Header.Ended != before.Thread.Header.Ended
}

func (t Thread) isGreen() bool {
	checks, known := t.HeadChecks()
	return known && checks.Green()
}
