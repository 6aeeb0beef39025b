package item

import (
	"fmt"
	"time"
)

// A Prompt is a question on a card: which choice, what text, or "are you sure?".
type Prompt struct {
	Button Button `json:"button"`      // the button that it asks about
	Seal   string `json:"seal"`        // that button's seal when the prompt was made
	By     User   `json:"by,omitzero"` // zero for a proposal, or a job's draft
	Choice string `json:"choice,omitempty"`
	Text   string `json:"text,omitempty"` // a comment that waits for Post, or a proposal's reasons
	Root   int64  `json:"root,omitempty"` // where that comment goes; see [Activity.Root]
	// Review is set if that comment is the text of a request for changes.
	Review bool `json:"review,omitempty"`

	// Reading is set while the prompt waits for GitHub to tell its Labels, or its Merge options.
	Reading bool          `json:"reading,omitempty"`
	Labels  *LabelList    `json:"labels,omitempty"`
	Merge   *MergeOptions `json:"merge,omitempty"`
	// Others are the author's other open items, which Spam offers to cover too.
	Others []ThreadRef `json:"others,omitempty"`

	// At is the time of the press that made the prompt, if a press did.
	At time.Time `json:"at,omitzero"`
	// Proposed is when the control repository proposed the button, if nobody pressed it.
	Proposed time.Time `json:"proposed,omitzero"`
}

// isFor reports whether there is a prompt, and it asks about the button.
func (p *Prompt) isFor(b Button) bool { return p != nil && p.Button == b }

// isProposal reports whether there is a prompt, and the control repository made it.
func (p *Prompt) isProposal() bool { return p != nil && !p.Proposed.IsZero() }

// isByAnother reports whether the prompt is another person's. A job's draft is nobody's.
func (p *Prompt) isByAnother(person User) bool { return p.By.ID != 0 && p.By.ID != person.ID }

// ActivePrompt returns the prompt that the card shows, or nil.
func (it Item) ActivePrompt(opts Options, now time.Time) *Prompt {
	prompt, _ := it.promptAndOffer(opts, now)
	return prompt
}

// WithoutStalePrompt removes a prompt that no longer applies after a signal. before is
// the item as it was. A comment that someone has typed is kept.
func (it Item) WithoutStalePrompt(before Item, opts Options, now time.Time) Item {
	prompt := it.Dialogue.Prompt
	if prompt == nil || prompt.Button == Post {
		return it
	}
	wasOpen, isOpen := before.Status(now) == StatusOpen, it.Status(now) == StatusOpen
	cameBack := isOpen && !wasOpen
	answeredMeanwhile := prompt.Button == Reply && wasOpen && !isOpen
	if cameBack || answeredMeanwhile || it.ActivePrompt(opts, now) == nil {
		it.Dialogue.Prompt = nil
	}
	return it
}

// promptAndOffer returns the prompt that the card shows, and the offer that it asks about.
// A stored prompt is not shown once that offer has gone, or would act on something else.
func (it Item) promptAndOffer(opts Options, now time.Time) (*Prompt, Offer) {
	prompt := it.Dialogue.Prompt
	if prompt == nil || it.ActiveAction(now) != nil {
		return nil, Offer{}
	}
	if prompt.Button == Post && !opts.ReadOnly {
		// A typed comment can be posted even if the item has settled meanwhile.
		// The pin's spelling must never change: see [Offer].
		post := Offer{Button: Post, pin: fmt.Sprint(prompt.By.ID, prompt.Root, " ", prompt.Text)}
		if prompt.Review {
			post.pin = fmt.Sprintln(RequestChanges, it.Thread.Refs.pin()) + post.pin
		}
		return prompt, post
	}
	for _, offer := range it.restingOffers(opts, now) {
		if offer.Button == prompt.Button && offer.hasSeal(prompt.Seal) {
			return prompt, offer
		}
	}
	return nil, Offer{}
}

// answersTo returns the buttons that answer a prompt about an offer, apart from Cancel.
func (it Item) answersTo(p Prompt, about Offer) []Offer {
	switch {
	case p.Button.TakesText(), p.Reading:
		return nil
	case p.Button == Post:
		return []Offer{about}
	case p.Button == Label:
		return p.Labels.offers(it.Thread)
	case p.Button == Spam:
		return p.spamAnswers(about)
	case p.Button.Merges():
		return it.mergeAnswers(p, about)
	case p.Choice != "" || len(about.choices) == 0 || p.isProposal():
		return []Offer{p.confirm(about, CheckWarning{})}
	}
	var offers []Offer
	for _, choice := range about.choices {
		offers = append(offers, Offer{Button: p.Button, Choice: choice, pin: about.pin})
	}
	if p.Button == Close {
		// The release with store format 1 asked for Confirm, and closed as completed.
		offers = append(offers, p.confirm(about, CheckWarning{}).earlier())
	}
	return offers
}

// confirm returns the prompt's Confirm. The pin's spelling must never change: see [Offer].
func (p Prompt) confirm(about Offer, warning CheckWarning) Offer {
	pin := fmt.Sprintln(p.Button, p.Choice, about.pin) + warning.pin()
	return Offer{Button: Confirm, pin: pin, warning: warning}
}

// earlier returns the offer as one that is accepted, but no longer drawn.
func (o Offer) earlier() Offer {
	o.Place = OnEarlierCard
	return o
}

// newPrompt returns the prompt about a button, given the seal that it has.
func newPrompt(b Button, seal string) Prompt {
	return Prompt{Button: b, Seal: seal, Reading: b == Label || b.Merges()}
}

// promptAfter returns the prompt that a press on an offer puts on the card. before is the
// prompt that the card showed, or nil.
func (it Item) promptAfter(offer Offer, before *Prompt, by User, now time.Time) *Prompt {
	var prompt Prompt
	switch {
	case offer.Button == More && before.isFor(Label):
		prompt = *before
		prompt.Labels = before.Labels.nextPage()
	case offer.Button == MergeWhenGreen && before.isFor(Merge):
		prompt = Prompt{Button: MergeWhenGreen, Seal: before.Seal, Choice: before.Choice, Merge: before.Merge}
	case before.isFor(offer.Button):
		prompt = before.withChoice(offer.Choice)
	default:
		prompt = newPrompt(offer.Button, offer.sealWithoutChoice())
		prompt.Choice = offer.Choice
		prompt.Root = it.replyRoot(now)
	}
	prompt.By = by
	prompt.At = now
	return &prompt
}

func (p Prompt) withChoice(choice string) Prompt {
	p.Choice = choice
	if p.Merge != nil {
		picked := *p.Merge
		picked.Picked = true
		p.Merge = &picked
	}
	return p
}

// withPromptRead returns the item with a change to its prompt, if that waits for a read.
func (it Item) withPromptRead(change func(*Prompt)) Item {
	if it.Dialogue.Prompt == nil || !it.Dialogue.Prompt.Reading {
		return it
	}
	prompt := *it.Dialogue.Prompt
	prompt.Reading = false
	change(&prompt)
	it.Dialogue.Prompt = &prompt
	return it
}
