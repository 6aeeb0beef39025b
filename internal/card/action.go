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
		return telegram.Join(" ", doing, text(a.Progress, 200)) + lead("\nWaiting to try again: ", text(a.Waiting, 200))
	}
	outcome := v.VisibleOutcome(v.now)
	switch {
	case outcome == nil:
		return ""
	case !outcome.OK:
		return failure(*outcome, name(outcome.By.Name)) + v.refusals(*outcome)
	case v.ActivePrompt(v.policy.Options, v.now) != nil:
		return ""
	}
	pressed := telegram.Format("☑️ %s pressed %s", name(outcome.By.Name), name(wordings[outcome.Button].label))
	if v.Need(v.now).Ended { // the card says how it ended
		return pressed
	}
	return pressed + lead(": ", text(outcome.Detail, 400)) + v.refusals(*outcome)
}

// failure words an action that was not done, or is not known to have been.
func failure(outcome item.Outcome, by telegram.HTML) telegram.HTML {
	verb, reason := name(wordings[outcome.Button].failed), lead(": ", text(outcome.Detail, 400))
	if outcome.Unknown {
		return telegram.Format("❔ Tried to %s for %s, and it is not known whether that worked%s", verb, by, reason)
	}
	return telegram.Format("⚠️ Could not %s for %s%s", verb, by, reason)
}

// GaveUp returns the notice for whoever confirmed an action that has failed. For
// the zero item it does not say what the action was about.
func GaveUp(it item.Item, outcome item.Outcome) telegram.HTML {
	by := telegram.Mention(outcome.By.ID, outcome.By.Name)
	if it.ID == "" {
		outcome.Detail = ""
		return failure(outcome, by)
	}
	return failure(outcome, by) + "\n" + text(it.Where()+it.Summary().Ref, 150)
}
