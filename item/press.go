package item

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Press is a person's press on an item's live card.
type Press struct {
	Button Button
	Seal   string
	By     User
	Login  string // theirs on GitHub, if the settings give one
}

// person returns the presser as a [Turn.Person]. Without a login that is [Anyone].
func (p Press) person() string { return strings.ToLower(p.Login) }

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
	EffectShowDiff  // the caller answers with the pull request's changes
	EffectRetryRuns // the caller starts the failed runs again
)

// A PressResult is a press that has been accepted.
type PressResult struct {
	Item   Item // after the press
	Effect Effect
	// Button is the button that was pressed. For Confirm it is the one that was confirmed.
	Button Button
	Choice string
	// Action is the one that the press starts or stops, if any.
	Action *Action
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
	if offer.Button == Later && len(offer.choices) == 1 { // there is nothing to ask
		offer.Choice = offer.choices[0]
	}
	result := PressResult{Effect: effectOf(offer), Button: offer.Button, Choice: offer.Choice}
	forEveryone := offer.Button == Confirm && prompt.Button.snoozes()
	switch {
	case forEveryone:
		result = PressResult{Effect: EffectSnooze, Button: prompt.Button, Choice: prompt.Choice}
	case result.Effect == EffectSnooze && !it.waitsFor(p.person(), now):
		result.Effect = EffectAsk // for everyone?
	}
	mark := Mark{By: p.By, At: now, Seen: it.Need(now).Seen()}

	// Any press answers the prompt, and shows that a failure has been read.
	it = it.withTimedOutAction(now)
	it.Dialogue.Prompt = nil
	if outcome := it.Dialogue.Outcome; outcome != nil && outcome.Result == ResultNotDone {
		it.Dialogue.Outcome = nil
	}

	switch result.Effect {
	case EffectAsk, EffectAskForComment:
		it.Dialogue.Prompt = it.promptAfter(offer, prompt, p.By, now)
	case EffectStartAction:
		action := it.actionFor(offer, prompt, now)
		it = it.withAction(action, p.By, now)
		result.Button = action.Button
		result.Action = it.Dialogue.Action
		if action.Button == MergeWhenGreen {
			result.Action = it.Dialogue.AutoMerge
		}
	case EffectStopAction:
		result.Action = cmp.Or(it.Dialogue.Action, it.Dialogue.AutoMerge)
	case EffectSnooze:
		snooze := Snooze{Mark: mark, Button: result.Button, Login: p.person()}
		if snooze.Button == Later {
			snooze.Until = Delay(result.Choice).From(now)
			it.Report = it.Report.restartedAt(snooze.Until) // so that it does not expire while snoozed
		}
		it.Triage = it.withSnooze(snooze, forEveryone || opts.SoleLogin != "")
	case EffectUnsnooze:
		it.Triage = it.Triage.without(it.undoneBy(p.By, now).samePress)
	case EffectAcknowledge:
		it.Triage.Ack = &mark
	case EffectAnswer:
		it.Question = it.Question.answered(offer.Choice, p.By, now)
	}
	result.Item = it
	return result, nil
}

// effectOf returns what a press on an offer does. That is in the table of buttons,
// except that Cancel and the buttons that ask for a choice have a second use.
func effectOf(offer Offer) Effect {
	switch {
	case offer.Button == Later && offer.Choice == "":
		return EffectAsk // for how long?
	case offer.Button.IsConfirmedByChoice() && offer.Choice != "":
		return EffectStartAction
	case offer.Button == Cancel && offer.pin != "": // it is pinned to an action
		return EffectStopAction
	default:
		return offer.Button.row().effect
	}
}

// actionFor returns the action that an offer starts: the one that the card's prompt
// asks about, or without a prompt the button's own.
func (it Item) actionFor(offer Offer, prompt *Prompt, now time.Time) Action {
	if prompt == nil || prompt.Button == More {
		return Action{Button: offer.Button, Seal: offer.Seal(), Root: it.replyRoot(now)}
	}
	action := Action{Button: prompt.actionButton(), Seal: prompt.Seal, Warning: offer.warning, Root: prompt.Root}
	action.Choice = cmp.Or(offer.Choice, prompt.Choice)
	if prompt.Button == Post {
		action.Text = prompt.Text
	}
	if prompt.Button == Spam && prompt.Choice == AllSpam {
		action.Others = prompt.Others
	}
	return action
}

// waitsFor reports whether it is a person's turn, or anyone's.
func (it Item) waitsFor(person string, now time.Time) bool {
	turns := it.Turns(now)
	return hasTurn(turns, person) || hasTurn(turns, Anyone)
}

// withSnooze returns the triage with a snooze for everyone, or else for its presser and anyone.
func (it Item) withSnooze(snooze Snooze, forEveryone bool) Triage {
	// Only in a thread can somebody else be asked while the snooze holds.
	isAnothers := func(t Turn) bool { return t.Person != Anyone && t.Person != snooze.Login }
	concernsOthers := it.Thread != nil || slices.ContainsFunc(it.Turns(snooze.At), isAnothers)

	triage := it.Triage
	if forEveryone || !concernsOthers {
		triage.Snooze = &snooze
		return triage
	}
	need := it.Need(snooze.At)
	for _, person := range []string{Anyone, snooze.Login} {
		// A turn that is snoozed already stays as it is, so that no Later is lost.
		_, holds := it.Triage.holding(person, need, snooze.At)
		if !holds || !hasTurn(need.Turns, person) {
			triage.ByPerson = withSnoozeFor(triage.ByPerson, person, snooze)
		}
	}
	triage.Snooze = nil
	return triage
}

// undoneBy returns the snooze that a person's Undo takes back: their own last one, or
// else the last of all.
func (it Item) undoneBy(person User, now time.Time) Snooze {
	snoozes := it.Snoozes(now)
	for _, snooze := range slices.Backward(snoozes) {
		if snooze.By.ID == person.ID {
			return snooze
		}
	}
	return snoozes[len(snoozes)-1]
}

// isDoubleTap reports whether a press would confirm or undo what the same person
// has only just asked for.
func (it Item) isDoubleTap(p Press, prompt *Prompt, now time.Time) bool {
	justPressed := func(by User, at time.Time) bool {
		return by.ID == p.By.ID && now.Sub(at).Abs() < DoubleTap
	}
	action, autoMerge := it.ActiveAction(now), it.ActiveAutoMerge(now)
	switch {
	case action != nil:
		return justPressed(action.By, action.At)
	case prompt.isFor(More): // the other buttons confirm nothing
		return p.Button == Less && justPressed(prompt.By, prompt.At)
	case prompt != nil:
		return justPressed(prompt.By, prompt.At)
	case autoMerge != nil && justPressed(autoMerge.By, autoMerge.At):
		return true
	default:
		return slices.ContainsFunc(it.Snoozes(now), func(s Snooze) bool { return justPressed(s.By, s.At) })
	}
}

// findOffer returns the button that was pressed, or why the item no longer has it.
func (it Item) findOffer(p Press, opts Options, now time.Time) (Offer, error) {
	hasButton := false
	for _, offer := range it.Offers(opts, now) {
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
