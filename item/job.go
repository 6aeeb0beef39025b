package item

import (
	"errors"
	"slices"
	"time"
)

// A job is an action that the control repository carries out, and answers.

// JobTimeout is how long a job or a free text may go without an answer.
const JobTimeout = time.Hour

// IsJob reports whether the button hands work to the control repository.
func (b Button) IsJob() bool { return b == Draft || b == Fix }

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
func (it Item) hasJob() bool { return it.Action != nil && it.Action.Button.IsJob() }

// JobEnded returns the item with its buttons back, if it was waiting for a job.
func (it Item) JobEnded() Item {
	if it.hasJob() || it.Outcome != nil && it.Outcome.Button.IsJob() {
		it.Outcome = nil
	}
	if it.hasJob() {
		it.Action = nil
	}
	return it
}

// Drafted returns the item with a job's draft on its card, for anyone to post. It
// does not take the place of something that a person is in the middle of.
func (it Item) Drafted(text string, opts Options, now time.Time) (Item, error) {
	job := it.Action
	if job == nil && it.Outcome != nil {
		job = &it.Outcome.Action
	}
	it, err := it.JobEnded().Compose(User{}, text, opts, now)
	if err == nil && job != nil && job.Button == Draft {
		it.Prompt.Root = job.Root
	}
	return it, err
}

// ErrNotProposable is returned for a proposal that no button could carry out.
var ErrNotProposable = errors.New("the item has no such button now")

// Propose returns the item asking for one of its own buttons to be confirmed, on
// a new card, and pinned to the item as it is now.
func (it Item) Propose(b Button, why string, opts Options, now time.Time) (Item, error) {
	if it.ActiveAction(now) != nil || it.Prompt != nil && it.Prompt.Button == Post {
		return it, ErrBusy
	}
	proposed := it
	proposed.Prompt = &Prompt{Button: b, Text: why, Proposed: now.UTC()}
	offers := proposed.openOffers(opts, now)
	i := slices.IndexFunc(offers, func(o Offer) bool { return o.Button == b && len(o.choices) == 0 })
	if i < 0 || !b.confirms() && b != Rerun || proposed.Status(now) != StatusOpen {
		return it, ErrNotProposable
	}
	proposed.Prompt.Seal = offers[i].Seal()
	return proposed, nil
}
