package item

import "slices"

// completeTurns adds anyone's turns in a pull request, where its need has not given them.
func (it Item) completeTurns(need *Need) {
	t := it.Thread
	if t == nil || !need.Open {
		return
	}
	add := func(reason TurnReason, waits bool) {
		if waits && !slices.ContainsFunc(need.Turns, func(turn Turn) bool { return turn.Reason == reason }) {
			need.Turns = append(need.Turns, Turn{Person: Anyone, Reason: reason, Key: string(reason)})
		}
	}
	add(TurnApproved, need.Reason.Code == ReasonApproved)
	add(TurnRelease, t.IsRelease())
	add(TurnHeldRuns, len(t.HeldRuns()) > 0)
	add(TurnDequeued, it.DroppedFromQueue())
}
