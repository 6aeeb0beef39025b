package item

import (
	"slices"
	"time"
)

// A Press is a person's press on an item's live card.
type Press struct {
	Button Button
	Seal   string
	By     User
}

// An Effect is what a press does. [Item.Press] changes the item for it, and the
// caller does the rest in the same write.
type Effect int

// The effects.
const (
	EffectAsk           Effect = iota // puts a prompt on the card: a choice, or Confirm
	EffectAskForComment               // the caller takes the person's next text as a comment
	EffectDropPrompt                  // takes the prompt off the card
	EffectStartAction                 // the caller starts the run of the item's new action
	EffectStopAction                  // the caller stops that run
	EffectSnooze
	EffectUnsnooze
	EffectAcknowledge
	EffectAnswer    // the caller passes the answer on to the control repository
	EffectUnfold    // the caller gives some of the summary's items their cards
	EffectRetryRuns // the caller starts the failed runs again
)

// A PressResult is a press that has been accepted.
type PressResult struct {
	Item   Item // after the press
	Effect Effect
	// Button is the button that was pressed. For Confirm it is the one that was confirmed.
	Button Button
	Choice string
}

// DoubleTap is the time within which a second press is taken for an accident. It would
// land on whichever button has taken the first one's place.
const DoubleTap = 700 * time.Millisecond

// Press accepts a press, or returns a [Refusal]. The times that Later offers are
// counted in now's time zone.
func (it Item) Press(p Press, opts Options, now time.Time) (PressResult, error) {
	offer, err := it.findOffer(p, opts, now)
	if err != nil {
		return PressResult{}, err
	}
	prompt := it.ActivePrompt(opts, now)
	if it.isDoubleTap(p, prompt, now) {
		return PressResult{}, ErrDoubleTap
	}
	if offer.Button == Post && prompt.isByAnother(p.By) {
		return PressResult{}, ErrNotYours
	}
	if len(offer.choices) == 1 { // there is nothing to ask
		offer.Choice = offer.choices[0]
	}
	result := PressResult{Effect: it.effectOf(offer, now), Button: offer.Button, Choice: offer.Choice}
	mark := Mark{By: p.By, At: now, Seen: it.Need(now).Seen()}

	// Any press answers the prompt, and shows that a failure has been read.
	it = it.withTimedOutAction(now)
	it.Dialogue.Prompt = nil
	if outcome := it.Dialogue.Outcome; outcome != nil && outcome.Result == ResultNotDone {
		it.Dialogue.Outcome = nil
	}

	switch result.Effect {
	case EffectAsk, EffectAskForComment:
		it.Dialogue.Prompt = &Prompt{
			Button: offer.Button,
			Seal:   offer.sealWithoutChoice(),
			Choice: offer.Choice,
			By:     p.By,
			At:     now,
			Root:   it.replyRoot(),
		}
	case EffectStartAction:
		action := it.actionFor(offer, prompt)
		it = it.withAction(action, p.By, now)
		result.Button = action.Button
	case EffectSnooze:
		it = it.withSnooze(offer, mark)
	case EffectUnsnooze:
		it.Triage.Snooze = nil
	case EffectAcknowledge:
		it.Triage.Ack = &mark
	case EffectAnswer:
		it.Question = it.Question.answered(offer.Choice, p.By, now)
	}
	result.Item = it
	return result, nil
}

// effectOf returns what a press on an offer does. That is in the table of buttons,
// except that Later and Cancel each have a second use.
func (it Item) effectOf(offer Offer, now time.Time) Effect {
	switch {
	case offer.Button == Later && offer.Choice == "":
		return EffectAsk // for how long?
	case offer.Button == Cancel && it.ActiveAction(now) != nil:
		return EffectStopAction
	default:
		return offer.Button.row().effect
	}
}

// actionFor returns the action that an offer starts: the one that the card's prompt
// asks about, or without a prompt the button's own.
func (it Item) actionFor(offer Offer, prompt *Prompt) Action {
	if prompt == nil {
		return Action{Button: offer.Button, Seal: offer.Seal(), Root: it.replyRoot()}
	}
	action := Action{Button: prompt.Button, Seal: prompt.Seal, Choice: prompt.Choice, Warning: offer.warning, Root: prompt.Root}
	if prompt.Button == Post {
		action.Text = prompt.Text
	}
	return action
}

func (it Item) withSnooze(offer Offer, mark Mark) Item {
	snooze := Snooze{Mark: mark, Button: offer.Button}
	if offer.Button == Later {
		snooze.Until = Delay(offer.Choice).From(mark.At)
		it.Report = it.Report.restartedAt(snooze.Until) // so that it does not expire while snoozed
	}
	it.Triage.Snooze = &snooze
	return it
}

// isDoubleTap reports whether a press would confirm or undo what the same person
// has only just asked for.
func (it Item) isDoubleTap(p Press, prompt *Prompt, now time.Time) bool {
	justPressed := func(by User, at time.Time) bool {
		return by.ID == p.By.ID && now.Sub(at).Abs() < DoubleTap
	}
	action := it.ActiveAction(now)
	switch {
	case action != nil:
		return justPressed(action.By, action.At)
	case prompt != nil:
		return justPressed(prompt.By, prompt.At)
	case p.Button == Undo:
		return justPressed(it.Triage.Snooze.By, it.Triage.Snooze.At)
	default:
		return false
	}
}

// findOffer returns the button that was pressed, or why the item no longer has it.
func (it Item) findOffer(p Press, opts Options, now time.Time) (Offer, error) {
	hasButton := false
	for _, offer := range slices.Concat(it.Offers(opts, now), it.earlierConfirm(opts, now)) {
		if offer.Button != p.Button {
			continue
		}
		if offer.hasSeal(p.Seal) {
			return offer, nil
		}
		hasButton = true
	}
	if it.ActiveAction(now) != nil {
		return Offer{}, ErrBusy
	}
	prompt := it.ActivePrompt(opts, now)
	pressedTwice := prompt.isFor(p.Button) && p.Seal == prompt.Seal
	promptIsStale := prompt == nil && it.Dialogue.Prompt != nil
	switch {
	case pressedTwice:
		return Offer{}, ErrNotOffered
	case promptIsStale, p.Button == Confirm, hasButton:
		return Offer{}, ErrChanged
	default:
		return Offer{}, ErrNotOffered
	}
}
