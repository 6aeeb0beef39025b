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
type Offer struct {
	Button Button
	Choice string // which of several buttons of one name this is

	pin     string       // what the button would act on
	choices []string     // what it asks for, if anything
	warning CheckWarning // of a merge's Confirm
}

// Seal stands for the choice, and for what the button would act on. A press
// carries the seal of the button that the person saw, so once that has changed,
// it matches no offer.
func (o Offer) Seal() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s", o.Choice, o.pin))
	return base64.RawURLEncoding.EncodeToString(sum[:15])
}

// hasSeal reports whether a seal is the offer's, on a card of this version or an earlier one.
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
	// EnterpriseServer is set if GitHub is one, and so cannot be asked to allow a run.
	EnterpriseServer bool
}

// Offers returns the buttons of the item's card. No other press is accepted.
func (it Item) Offers(opts Options, now time.Time) []Offer {
	status := it.Status(now)
	if action := it.ActiveAction(now); action != nil {
		return action.offers()
	}
	if prompt, offer := it.prompted(opts, now); prompt != nil {
		return append(it.answers(*prompt, offer), Offer{Button: Cancel})
	}
	switch status {
	case StatusOpen:
		return it.openOffers(opts, now)
	case StatusSettled:
		return nil
	default:
		return []Offer{{Button: Undo}}
	}
}

// offers returns the buttons of a card whose action is under way.
func (a Action) offers() []Offer {
	switch {
	case a.Button == MergeGreen:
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
	case Approve:
		return it.IsAuthor(opts.SoleLogin)
	case Allow:
		return opts.EnterpriseServer
	case Rerun:
		return !it.Workflow.Failing().CanRerun(now)
	default:
		return false
	}
}

// openOffers returns the buttons of an open item that is asking nothing.
func (it Item) openOffers(opts Options, now time.Time) []Offer {
	done := it.VisibleOutcome(now)
	offers := it.kindFacts().buttons(it)
	if opts.Control {
		offers = append(offers, it.jobs()...)
	}
	offers = slices.DeleteFunc(offers, func(o Offer) bool {
		forbidden := opts.ReadOnly && o.Button.Writes()
		return forbidden || done.spent(o) || it.sureToFail(o.Button, opts, now)
	})
	need := it.Need(now)
	if need.Urgent && it.Acknowledged(now) == nil {
		offers = append(offers, Offer{Button: Ack})
	}
	for _, b := range []Button{Later, Ignore, Done} {
		// These are pinned to whatever would override them, so that they never
		// cover news which the person has not seen.
		offer := Offer{Button: b, pin: fmt.Sprint(need.seen(overriddenBy(b)))}
		if b == Later {
			for _, delay := range opts.Later {
				offer.choices = append(offer.choices, string(delay))
			}
		}
		offers = append(offers, offer)
	}
	return offers
}
