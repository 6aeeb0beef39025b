package item

import (
	"fmt"
	"slices"
	"time"
)

// A Result is how an action stands.
type Result string

// The results. An [Outcome] has one of the first three.
const (
	ResultDone    Result = "done"
	ResultNotDone Result = "not_done"
	ResultUnknown Result = "unknown" // GitHub may have carried it out

	ResultUnderWay Result = "under_way"
	ResultSent     Result = "sent" // a job has reached the control repository
)

// An Ending says how an action ended, and why.
type Ending struct {
	Result Result `json:"result"`
	Reason Reason `json:"reason,omitzero"` // for a failure, or more about a success
	Tally  Tally  `json:"tally,omitzero"`  // for several threads; zero unless the card should show it
}

// An Outcome is what an item keeps of its last action: the action, and its [Ending].
type Outcome struct {
	Action Action `json:"action"`
	Ending
	Seen Seen `json:"seen"` // what was waiting at the end
}

// A RefusedPull is a pull request of a dependency update that was not merged.
type RefusedPull struct {
	Name   string `json:"name"` // as in "acme/shop#12"
	Reason Reason `json:"reason"`
}

// RefusedPulls returns those of the listed pull requests that an action did not merge.
func (it Item) RefusedPulls(action Action) []RefusedPull {
	if len(action.Refused) == 0 {
		return nil
	}
	var refused []RefusedPull
	for _, pull := range it.Dependency.Listed() {
		if reason, found := action.Refused[pull.Key()]; found {
			refused = append(refused, RefusedPull{Name: fmt.Sprint(pull.Repo.Name, "#", pull.Number), Reason: reason})
		}
	}
	return refused
}

// WithOutcome returns the item with an action ended. It also corrects an outcome that
// was unknown. An action that the item no longer holds leaves no outcome.
func (it Item) WithOutcome(ended Action, ending Ending, now time.Time) Item {
	done := ending.Result == ResultDone
	if ended.Button.postsText() && done {
		it = it.withCommentPosted(ended.Key)
	}
	stored := it.ActionAt(ended.At)
	if stored == nil {
		return it
	}
	wasUnderWay := it.UnderWayAt(ended.At) != nil
	if stored.Button.postsText() && wasUnderWay && !done {
		it = it.withCommentRestored(*stored)
	}
	if stored.Button.Merges() && it.Thread != nil && done {
		it.Dialogue.MergePressed = stored.At
	}
	need := it.Need(now)
	outcome := Outcome{Action: *stored, Ending: ending, Seen: need.Seen()}
	outcome.Action.Text = ""
	if wasUnderWay {
		it.Dialogue = it.Dialogue.withUnderWay(stored.Button, nil)
	}
	it.Dialogue.Outcome = &outcome
	if need.NewsSince(stored.Shown) == NewsAlarm {
		// The card is about a new alarm by now, and the outcome would seem to belong to that.
		it.Dialogue.Outcome = nil
	}
	return it
}

// withTimedOutAction ends an action whose run never reported an outcome.
func (it Item) withTimedOutAction(now time.Time) Item {
	for _, action := range it.Dialogue.underWay() {
		if action.Until.After(now) {
			continue
		}
		ending := Ending{Result: ResultNotDone, Reason: Because(ReasonNoAnswerInTime)}
		if action.Sent {
			ending.Result = ResultUnknown
		}
		it = it.WithOutcome(*action, ending, now)
	}
	return it
}

// VisibleOutcome returns the outcome that the card shows, or nil. A success goes at
// the next news. A failure stays until the next press, so that somebody reads it.
func (it Item) VisibleOutcome(now time.Time) *Outcome {
	it = it.withTimedOutAction(now)
	outcome := it.Dialogue.Outcome
	if outcome.isDone() && it.Need(now).NewsSince(outcome.Seen) != NewsNone {
		return nil
	}
	closedHere := outcome.isDone() && slices.Contains(causes[Closed], outcome.Action.Button)
	if closedHere && it.IsOpenThread() && it.Thread.Header.At.After(outcome.Action.At) {
		return nil // it has been reopened
	}
	return outcome
}

func (o *Outcome) isDone() bool { return o != nil && o.Result == ResultDone }

// hides reports whether the outcome is the success of this very offer. The button is then
// hidden, so that nobody repeats the action before GitHub's webhook has told of it.
func (o *Outcome) hides(offer Offer) bool {
	if offer.Button.row().repeatable {
		return false
	}
	return o.isDone() && o.Action.Button == offer.Button && offer.hasSeal(o.Action.Seal)
}
