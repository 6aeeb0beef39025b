package item

import (
	"errors"
	"slices"
	"time"
)

// A Press is a person's press on an item's live card.
type Press struct {
	Button Button
	Seal   string
	By     User
}

// The reasons for which a press is refused.
var (
	ErrNotOffered = errors.New("the card no longer has that button")
	ErrChanged    = errors.New("the item has changed since the card showed it")
	ErrNotYours   = errors.New("only its author can post a comment")
	ErrDoubleTap  = errors.New("that came too soon after the same person's last press")
)

// DoubleTap is the time within which a second press is taken for a slip of the
// finger, which has landed on whatever button took the first one's place.
const DoubleTap = 700 * time.Millisecond

// Press returns the item after a press, and the offer that was taken. If the
// press starts an action, the item's Action is one made at now. Stop, Unfold,
// Retry and an action's Cancel leave the item as it is: their effects are the
// caller's to bring about.
//
// Delays are counted in now's time zone.
func (it Item) Press(p Press, opts Options, now time.Time) (Item, Offer, error) {
	offer, err := it.match(p, opts, now)
	if err != nil {
		return it, offer, err
	}
	prompt := it.ActivePrompt(opts, now)
	if it.isDoubleTap(p, prompt, now) {
		return it, offer, ErrDoubleTap
	}
	if offer.Button == Post && prompt.By.ID != 0 && prompt.By.ID != p.By.ID {
		return it, offer, ErrNotYours
	}
	if len(offer.choices) == 1 {
		offer.Choice = offer.choices[0]
	}
	mark := Mark{By: p.By, At: now, Seen: it.Need(now).Seen()}

	it = it.withTimedOutAction(now)
	it.Prompt = nil
	if it.Outcome != nil && !it.Outcome.OK && !it.Outcome.Unknown {
		it.Outcome = nil
	}
	switch b := offer.Button; {
	case b == Confirm || b == Post:
		action := Action{Button: prompt.Button, Seal: prompt.Seal, Choice: prompt.Choice, Warning: offer.warning, Root: prompt.Root}
		if b == Post {
			action.Text = prompt.Text
		}
		it = it.withAction(action, p.By, now)
	case b == Rerun || b.IsJob():
		it = it.withAction(Action{Button: b, Seal: p.Seal, Root: it.replyRoot()}, p.By, now)
	case b == Later && offer.Choice != "":
		it.Snooze = &Snooze{Mark: mark, Button: b, Until: Delay(offer.Choice).From(now)}
		it.Report = it.Report.keptFrom(it.Snooze.Until)
	case b == Ignore || b == Done:
		it.Snooze = &Snooze{Mark: mark, Button: b}
	case b == Undo:
		it.Snooze = nil
	case b == Answer:
		it.Question = it.Question.answered(offer.Choice, p.By, now)
	case b == Ack:
		it.Ack = &mark
	case b == Later || b.Writes():
		it.Prompt = &Prompt{Button: b, Seal: Offer{pin: offer.pin}.Seal(), By: p.By, At: now, Choice: offer.Choice, Root: it.replyRoot()}
	}
	return it, offer, nil
}

// isDoubleTap reports whether a press would confirm or undo what the same person
// has only just asked for.
func (it Item) isDoubleTap(p Press, prompt *Prompt, now time.Time) bool {
	var (
		by User
		at time.Time
	)
	switch action := it.ActiveAction(now); {
	case action != nil:
		by, at = action.By, action.At
	case prompt != nil:
		by, at = prompt.By, prompt.At
	case p.Button == Undo:
		by, at = it.Snooze.By, it.Snooze.At
	}
	return by.ID == p.By.ID && now.Sub(at).Abs() < DoubleTap
}

func (it Item) match(p Press, opts Options, now time.Time) (Offer, error) {
	offers := append(it.Offers(opts, now), it.earlierConfirm(opts, now)...)
	if i := slices.IndexFunc(offers, func(o Offer) bool { return o.Button == p.Button && o.Seal() == p.Seal }); i >= 0 {
		return offers[i], nil
	}
	asking, working := it.ActivePrompt(opts, now) != nil, it.ActiveAction(now) != nil
	switch {
	case working:
		return Offer{}, ErrBusy
	case asking && p.Button == it.Prompt.Button && p.Seal == it.Prompt.Seal:
		return Offer{}, ErrNotOffered // pressed twice
	case it.Prompt != nil && !asking, p.Button == Confirm, slices.ContainsFunc(offers, func(o Offer) bool { return o.Button == p.Button }):
		return Offer{}, ErrChanged
	default:
		return Offer{}, ErrNotOffered
	}
}
