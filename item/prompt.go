package item

import (
	"fmt"
	"time"
)

// A Prompt is a question on a card: which choice, what text, or "are you sure?".
type Prompt struct {
	Button Button `json:"button"`      // the one that asked
	Seal   string `json:"seal"`        // of that button, when it did
	By     User   `json:"by,omitzero"` // nobody, for a job's draft
	Choice string `json:"choice,omitempty"`
	Text   string `json:"text,omitempty"` // a comment that waits for Post, or a proposal's reasons
	Root   int64  `json:"root,omitempty"` // where that comment goes; see [Activity.Root]
	// At is when a press put the question, if one did.
	At time.Time `json:"at,omitzero"`
	// Proposed is when the control repository proposed the button, if nobody pressed it.
	Proposed time.Time `json:"proposed,omitzero"`
}

// isByAnother reports whether the prompt is another person's. A job's draft is nobody's.
func (p *Prompt) isByAnother(person User) bool { return p.By.ID != 0 && p.By.ID != person.ID }

// ActivePrompt returns the question that the card puts, or nil.
func (it Item) ActivePrompt(opts Options, now time.Time) *Prompt {
	prompt, _ := it.prompted(opts, now)
	return prompt
}

// WithoutStalePrompt returns the item without a question that no longer applies,
// so that it cannot come back to life when the item does.
func (it Item) WithoutStalePrompt(opts Options, now time.Time) Item {
	if it.Dialogue.Prompt != nil && it.Dialogue.Prompt.Button != Post && it.ActivePrompt(opts, now) == nil {
		it.Dialogue.Prompt = nil
	}
	return it
}

// prompted returns the prompt and the button that asked. A prompt is void once
// that button has gone or would act on something else.
func (it Item) prompted(opts Options, now time.Time) (*Prompt, Offer) {
	switch {
	case it.Dialogue.Prompt == nil || it.ActiveAction(now) != nil:
	case it.Dialogue.Prompt.Button == Post && !opts.ReadOnly: // a typed text outlives the item's need
		return it.Dialogue.Prompt, Offer{Button: Post, pin: fmt.Sprint(it.Dialogue.Prompt.By.ID, it.Dialogue.Prompt.Root, " ", it.Dialogue.Prompt.Text)}
	case it.Status(now) == StatusOpen:
		for _, o := range it.openOffers(opts, now) {
			if o.Button == it.Dialogue.Prompt.Button && o.hasSeal(it.Dialogue.Prompt.Seal) {
				return it.Dialogue.Prompt, o
			}
		}
	}
	return nil, Offer{}
}

// answers returns the buttons that answer the prompt, Cancel aside.
func (it Item) answers(p Prompt, asked Offer) []Offer {
	switch {
	case p.Button == Reply:
		return nil
	case p.Button == Post:
		return []Offer{asked}
	case p.Button == Merge:
		return []Offer{p.confirm(asked, it.Thread.checkWarning())}
	case p.Choice != "" || len(asked.choices) == 0:
		return []Offer{p.confirm(asked, CheckWarning{})}
	}
	var offers []Offer
	for _, choice := range asked.choices {
		offers = append(offers, Offer{Button: p.Button, Choice: choice, pin: asked.pin})
	}
	return offers
}

func (p Prompt) confirm(asked Offer, warning CheckWarning) Offer {
	return Offer{Button: Confirm, pin: fmt.Sprintln(p.Button, p.Choice, asked.pin) + warning.pin(), warning: warning}
}

// earlierConfirm returns a merge's Confirm as it was while the checks were pending.
// It is still good once they have passed, though the card may be about to change.
func (it Item) earlierConfirm(opts Options, now time.Time) []Offer {
	prompt, asked := it.prompted(opts, now)
	if prompt == nil || prompt.Button != Merge || len(it.Thread.checkWarning().Failing) > 0 {
		return nil
	}
	return []Offer{prompt.confirm(asked, CheckWarning{Pending: true})}
}
