package card

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// actionLines shows a Merge when green that waits, and the card's last action.
func (v view) actionLines() telegram.HTML {
	return telegram.Join("\n", v.autoMergeLines(), v.lastActionLines())
}

// lastActionLines shows the action that is running, or else how the last one ended.
func (v view) lastActionLines() telegram.HTML {
	if action := v.item.ActiveAction(v.now); action != nil {
		return runningLines(*action)
	}
	outcome := v.item.VisibleOutcome(v.now)
	if outcome == nil {
		return ""
	}
	action := outcome.Action
	if outcome.Result != item.ResultDone {
		return failureLine(*outcome, name(action.By.Name)) + v.refusedPullLines(action)
	}
	if v.item.ActivePrompt(v.policy.Options, v.now) != nil {
		return ""
	}
	pressed := telegram.Format("☑️ %s pressed %s", name(action.By.Name), name(wordings[action.Button].label))
	if action.Button.IsConfirmedByChoice() {
		pressed += prefixed(" · ", name(Choice(action.Button, action.Choice)))
	}
	// Once an item has ended, its card says how. It does not say these two.
	addsToCard := outcome.Tally.Closed > 0 || outcome.Reason.Code == item.ReasonMergedWhenGreen
	if v.item.Need(v.now).Ended && !addsToCard {
		return pressed
	}
	return pressed + endingDetails(outcome.Ending) + v.refusedPullLines(action)
}

func runningLines(action item.Action) telegram.HTML {
	doing := telegram.Format("⏳ %s for %s…", name(wordings[action.Button].doing), name(action.By.Name))
	if action.Button.IsJob() && !action.Unanswered.IsZero() {
		return doing + "\nGitHub did not answer, so it is not known whether the job has started."
	}
	return telegram.Join(" ", doing, oneLine(progress(action.Progress), 200)) + waitingLine(action)
}

func waitingLine(action item.Action) telegram.HTML {
	return prefixed("\nWaiting to try again: ", oneLine(Reason(action.Waiting), 200))
}

// progress says how many of an action's threads are closed or merged, or returns "" if it has only one.
func progress(t item.Tally) string {
	if t.Closed > 0 {
		return fmt.Sprintf("%d of %d closed", t.Closed, t.Total)
	}
	return mergedCount(t)
}

func endingDetails(ending item.Ending) telegram.HTML {
	return prefixed(": ", oneLine(EndingDetails(ending, nil), 400))
}

// failureLine describes an action that was not done, or is not known to have been.
func failureLine(outcome item.Outcome, by telegram.HTML) telegram.HTML {
	verb := name(wordings[outcome.Action.Button].failed)
	details := endingDetails(outcome.Ending)
	if outcome.Result == item.ResultUnknown {
		return telegram.Format("❔ Tried to %s for %s, and it is not known whether that worked%s", verb, by, details)
	}
	return telegram.Format("⚠️ Could not %s for %s%s", verb, by, details)
}

// ActionFailed returns the message for whoever confirmed an action that has failed. Pass
// the zero item if the chat may not see it: the message then leaves out the item and the reason.
func ActionFailed(it item.Item, outcome item.Outcome) telegram.HTML {
	by := telegram.Mention(outcome.Action.By.ID, outcome.Action.By.Name)
	if it.ID == "" {
		outcome.Ending = item.Ending{Result: outcome.Result}
		return failureLine(outcome, by)
	}
	return failureLine(outcome, by) + "\n" + oneLine(Summarize(it).Where(), 150)
}
