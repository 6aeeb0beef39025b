package item

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
)

// A Prompt is a question on a card: which choice, what text, or "are you sure?".
type Prompt struct {
	Button Button `json:"button"`      // the one that asked
	Seal   string `json:"seal"`        // of that button, when it did
	By     User   `json:"by,omitzero"` // nobody, for a job's draft
	Choice string `json:"choice,omitempty"`
	Text   string `json:"text,omitempty"` // a comment that waits for Post, or a proposal's reasons
	Root   int64  `json:"root,omitempty"` // where that comment goes; see [Word.Root]
	// Proposed is when the control repository proposed the button, if nobody pressed it.
	Proposed time.Time `json:"proposed,omitzero"`
}

// MaxComment is the longest comment, in characters, that a card shows whole.
// Nothing is posted that was not shown.
const MaxComment = 3000

// Asking returns the question that the card puts, or nil.
func (it Item) Asking(opts Options, now time.Time) *Prompt {
	prompt, _ := it.prompted(opts, now)
	return prompt
}

// prompted returns the prompt and the button that asked. A prompt is void once
// that button has gone or would act on something else.
func (it Item) prompted(opts Options, now time.Time) (*Prompt, Offer) {
	switch {
	case it.Prompt == nil || it.Working(now) != nil:
	case it.Prompt.Button == Post && !opts.ReadOnly: // a typed text outlives the item's need
		return it.Prompt, Offer{Button: Post, pin: fmt.Sprint(it.Prompt.By.ID, it.Prompt.Root, " ", it.Prompt.Text)}
	case it.Status(now) == StatusOpen:
		for _, o := range it.openOffers(opts, now) {
			if o.Button == it.Prompt.Button && o.Seal() == it.Prompt.Seal {
				return it.Prompt, o
			}
		}
	}
	return nil, Offer{}
}

// offers returns the answers to the prompt, Cancel aside.
func (p Prompt) offers(asked Offer) []Offer {
	switch {
	case p.Button == Reply:
		return nil
	case p.Button == Post:
		return []Offer{asked}
	case p.Choice != "" || len(asked.choices) == 0:
		return []Offer{{Button: Confirm, pin: fmt.Sprintln(p.Button, p.Choice, asked.pin)}}
	}
	var offers []Offer
	for _, choice := range asked.choices {
		offers = append(offers, Offer{Button: p.Button, Choice: choice, pin: asked.pin})
	}
	return offers
}

// The reasons for which a comment is not taken.
var (
	ErrNoComments = errors.New("this item takes no comments")
	ErrReadOnly   = errors.New("pager is read-only")
	ErrBusy       = errors.New("an action is under way")
	ErrTooLong    = fmt.Errorf("a comment can have %d characters at most", MaxComment)
)

// Compose returns the item with a comment on its card, to be posted or cancelled.
func (it Item) Compose(by User, text string, opts Options, now time.Time) (Item, error) {
	switch {
	case it.Thread == nil:
		return it, ErrNoComments
	case opts.ReadOnly:
		return it, ErrReadOnly
	case it.Working(now) != nil:
		return it, ErrBusy
	case utf8.RuneCountInString(text) > MaxComment:
		return it, ErrTooLong
	}
	it.Prompt, it.Outcome = &Prompt{Button: Post, By: by, Text: text, Root: it.Thread.Quoted(it.Verdict).Root}, nil
	return it, nil
}

// Quoted returns the newest word that waits for an answer, which the card quotes
// and a comment replies to. It is the zero Word if none does.
func (t Thread) Quoted(v Verdict) Word {
	word, waits := t.Calling(v)
	if !waits {
		word = Word{}
	}
	for _, ask := range t.Waiting() {
		if ask.after(word.Stamp) && ask.Text != "" {
			word = ask.Word
		}
	}
	return word
}
