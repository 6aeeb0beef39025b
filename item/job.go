package item

import (
	"slices"
	"time"
)

// A job is an action that the control repository carries out, and answers.

// JobTimeout is how long a job or a free text may go without an answer.
const JobTimeout = time.Hour

// jobs returns the item's buttons for the control repository.
func (it Item) jobs() []Offer {
	switch {
	case it.Thread != nil:
		return []Offer{{Button: Draft}}
	case it.Workflow != nil, it.Alerts != nil:
		return []Offer{{Button: Fix}}
	default:
		return nil
	}
}

// hasJob reports whether a job has been started and not answered, however long ago.
func (it Item) hasJob() bool { return it.Dialogue.Action != nil && it.Dialogue.Action.Button.IsJob() }

// JobEnded returns the item with its buttons back, if it was waiting for a job.
func (it Item) JobEnded() Item {
	if it.hasJob() || it.Dialogue.Outcome != nil && it.Dialogue.Outcome.Action.Button.IsJob() {
		it.Dialogue.Outcome = nil
	}
	if it.hasJob() {
		it.Dialogue.Action = nil
	}
	return it
}

// Drafted returns the item with a job's draft on its card, for anyone to post. It
// does not take the place of something that a person is in the middle of.
func (it Item) Drafted(text string, opts Options, now time.Time) (Item, error) {
	job := it.Dialogue.Action
	if job == nil && it.Dialogue.Outcome != nil {
		job = &it.Dialogue.Outcome.Action
	}
	it, err := it.JobEnded().Compose(User{}, text, opts, now)
	if err == nil && job != nil && job.Button == Draft {
		it.Dialogue.Prompt.Root = job.Root
	}
	return it, err
}

// Propose returns the item asking for one of its own buttons to be confirmed, on
// a new card, and pinned to the item as it is now.
func (it Item) Propose(b Button, why string, opts Options, now time.Time) (Item, error) {
	if it.ActiveAction(now) != nil || it.Dialogue.Prompt != nil && it.Dialogue.Prompt.Button == Post {
		return it, ErrBusy
	}
	proposed := it
	proposed.Dialogue.Prompt = &Prompt{Button: b, Text: why, Proposed: now.UTC()}
	offers := proposed.openOffers(opts, now)
	i := slices.IndexFunc(offers, func(o Offer) bool { return o.Button == b && len(o.choices) == 0 })
	if i < 0 || !b.IsProposable() || proposed.Status(now) != StatusOpen {
		return it, ErrNotProposable
	}
	proposed.Dialogue.Prompt.Seal = offers[i].Seal()
	return proposed, nil
}
