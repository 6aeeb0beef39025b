package item

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"
)

// An Offer is a button that an item's card has.
//
// A press must act on what the person saw. So each offer has a pin, which describes
// what it would act on, and the button in Telegram carries a hash of it, the seal.
// For example:
//
//  1. A card shows a pull request at commit abc, for main. Merge has the pin "abc main".
//  2. The author pushes def. The pin is now "def main", and the card has yet to be edited.
//  3. Ann presses Merge. Her press has the seal of "abc main", which matches no offer.
//     It is refused with [ErrChanged], and code that she has not seen is not merged.
//
// Seals are in the buttons of cards that have been sent. So the spelling of every pin
// and every choice must never change, or those buttons would be refused.
type Offer struct {
	Button Button
	Choice string // tells apart the offers of one button, such as Later's "1h" and "tomorrow"
	Place  Place

	pin     string       // what the button would act on
	choices []string     // what a press asks the person to choose from, if anything
	warning CheckWarning // for a merge's Confirm: what it says of the checks
}

// A Place says where an offer's button is. A press is accepted from any of them.
type Place int

// The places.
const (
	OnCard    Place = iota
	UnderMore       // on the card once More has been pressed
	// OnEarlierCard is for a button that is no longer drawn. The card may still show it,
	// until its next edit has arrived.
	OnEarlierCard
)

// Seal returns a short hash of the offer's choice and pin.
func (o Offer) Seal() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s", o.Choice, o.pin))
	return base64.RawURLEncoding.EncodeToString(sum[:15])
}

// sealWithoutChoice returns the seal that the button had before a choice was made.
func (o Offer) sealWithoutChoice() string { return Offer{pin: o.pin}.Seal() }

// hasSeal reports whether a seal is the offer's, on a card that this pager or an earlier one sent.
func (o Offer) hasSeal(seal string) bool {
	return seal == o.Seal() || seal == o.inFormat1().Seal()
}

// Options are the settings that decide which buttons there are.
type Options struct {
	Later    []Delay
	ReadOnly bool
	Control  bool // there is a control repository
	// SoleLogin is the GitHub login of pager's only user, if it has just one.
	SoleLogin string
	// Assignees are the GitHub logins that Assign offers.
	Assignees []string
	// EnterpriseServer is set for GitHub Enterprise Server, whose API cannot approve a fork's run.
	EnterpriseServer bool
}

// Offers returns the buttons of the item's card. No other press is accepted.
func (it Item) Offers(opts Options, now time.Time) []Offer {
	if action := it.ActiveAction(now); action != nil {
		return action.offers()
	}
	prompt, asking := it.promptAndOffer(opts, now)
	switch {
	case prompt == nil:
		return it.restingOffers(opts, now)
	case prompt.Button == More:
		return expanded(it.restingOffers(opts, now))
	default:
		return append(it.answersTo(*prompt, asking), Offer{Button: Cancel})
	}
}

// restingOffers returns the buttons of an item that has no prompt and no action.
func (it Item) restingOffers(opts Options, now time.Time) []Offer {
	var offers []Offer
	switch {
	case it.Status(now) == StatusOpen:
		offers = it.openOffers(opts, now)
	case it.IsOpenThread():
		offers = it.usable(it.ownOffers(opts), opts, now)
	}
	if it.ActiveAutoMerge(now) != nil {
		offers = it.withAutoMergeCancel(offers)
	}
	if len(it.Snoozes(now)) > 0 {
		offers = append(offers, Offer{Button: Undo})
	}
	return it.withMore(offers, now)
}

// ownOffers returns the buttons that depend on the item's kind.
func (it Item) ownOffers(opts Options) []Offer {
	return append(it.kindFacts().buttons(it), it.triageOffers(opts)...)
}

// offers returns the buttons of a card whose action is under way. One that covers several
// threads can be stopped. Any other can be cancelled only while it waits for another try.
func (a Action) offers() []Offer {
	switch {
	case a.Button == MergeUpdate, len(a.Others) > 0:
		return []Offer{{Button: Stop}}
	case !a.Waiting.IsZero():
		return []Offer{{Button: Cancel, pin: a.Key}}
	default:
		return nil
	}
}

// IsAuthor reports whether the item is a thread that was opened by a GitHub login.
func (it Item) IsAuthor(login string) bool {
	return login != "" && it.Thread != nil && strings.EqualFold(it.Thread.Header.Author.Login, login)
}

// sureToFail reports whether GitHub would refuse a button whoever pressed it.
func (it Item) sureToFail(b Button, opts Options, now time.Time) bool {
	switch b {
	case Approve, RequestChanges:
		return it.IsAuthor(opts.SoleLogin)
	case Allow:
		return opts.EnterpriseServer
	case Rerun:
		return it.Workflow != nil && !it.Workflow.Failing().CanRerun(now)
	default:
		return false
	}
}

// openOffers returns the buttons that an item has because it is open.
func (it Item) openOffers(opts Options, now time.Time) []Offer {
	offers := append(it.ownOffers(opts), it.spamOffers(now)...)
	if opts.Control {
		offers = append(offers, it.jobButtons()...)
	}
	offers = it.usable(offers, opts, now)
	need := it.Need(now)
	if need.Urgent && it.Acknowledged(now) == nil {
		offers = append(offers, Offer{Button: Ack})
	}
	later := snoozeOffer(Later, need)
	for _, delay := range opts.Later {
		later.choices = append(later.choices, string(delay))
	}
	return append(offers, later, snoozeOffer(Ignore, need), snoozeOffer(Done, need))
}

// usable removes the offers that the settings forbid, that would fail, or that have just succeeded.
func (it Item) usable(offers []Offer, opts Options, now time.Time) []Offer {
	outcome := it.VisibleOutcome(now)
	return slices.DeleteFunc(offers, func(o Offer) bool {
		forbidden := opts.ReadOnly && o.Button.Writes()
		lacksRight := it.IsOwned() && !it.ownerMayUse(o.Button)
		return forbidden || lacksRight || outcome.hides(o) || it.sureToFail(o.Button, opts, now)
	})
}

// IsOpenThread reports whether the item is a thread that is open on GitHub, and that the
// settings do not drop. Its card keeps Reply, Close and Merge when it is nobody's turn.
func (it Item) IsOpenThread() bool {
	return it.Thread != nil && it.Thread.Header.Ended == "" && !it.Routing.DropsAll()
}

// snoozeOffer pins Later, Ignore or Done to whatever would override it, so that a press
// never snoozes news that the person has not seen. The pin's spelling must never change.
func snoozeOffer(b Button, need Need) Offer {
	return Offer{Button: b, pin: fmt.Sprint(need.seenAtLeast(overriddenBy(b)))}
}
