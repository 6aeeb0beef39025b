package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// action shows the work under way, or how the last of it ended.
func (v view) action() telegram.HTML {
	if a := v.ActiveAction(v.now); a != nil {
		doing := telegram.Format("⏳ %s for %s…", name(wordings[a.Button].doing), name(a.By.Name))
		if a.Button.IsJob() && !a.Unanswered.IsZero() {
			return doing + "\nGitHub did not answer, so it is not known whether the job has started."
		}
		return telegram.Join(" ", doing, text(tally(a.Progress), 200)) + lead("\nWaiting to try again: ", text(Reason(a.Waiting), 200))
	}
	outcome := v.VisibleOutcome(v.now)
	if outcome == nil {
		return ""
	}
	action := outcome.Action
	if outcome.Result != item.ResultDone {
		return failure(*outcome, name(action.By.Name)) + v.refusals(action)
	}
	if v.ActivePrompt(v.policy.Options, v.now) != nil {
		return ""
	}
	pressed := telegram.Format("☑️ %s pressed %s", name(action.By.Name), name(wordings[action.Button].label))
	if v.Need(v.now).Ended { // the card says how it ended
		return pressed
	}
	return pressed + endingDetails(outcome.Ending) + v.refusals(action)
}

func endingDetails(ending item.Ending) telegram.HTML {
	return lead(": ", text(EndingDetails(ending, nil), 400))
}

// failure words an action that was not done, or is not known to have been.
func failure(outcome item.Outcome, by telegram.HTML) telegram.HTML {
	verb := name(wordings[outcome.Action.Button].failed)
	details := endingDetails(outcome.Ending)
	if outcome.Result == item.ResultUnknown {
		return telegram.Format("❔ Tried to %s for %s, and it is not known whether that worked%s", verb, by, details)
	}
	return telegram.Format("⚠️ Could not %s for %s%s", verb, by, details)
}

// ActionFailed returns the notice for whoever confirmed an action that has failed. For
// the zero item it says neither what the action was about nor why it failed.
func ActionFailed(it item.Item, outcome item.Outcome) telegram.HTML {
	by := telegram.Mention(outcome.Action.By.ID, outcome.Action.By.Name)
	if it.ID == "" {
		outcome.Ending = item.Ending{Result: outcome.Result}
		return failure(outcome, by)
	}
	return failure(outcome, by) + "\n" + text(Summarize(it).Where(), 150)
}
