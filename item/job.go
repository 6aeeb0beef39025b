package item

import (
	"slices"
	"time"
)

// A job is an action that the control repository carries out and answers later: Draft
// or Fix. It has nothing to do with [Job], which is a job of a workflow run.

// JobTimeout is how long a job or a free text may go without an answer.
const JobTimeout = time.Hour

// jobButtons returns the item's buttons for the control repository.
func (it Item) jobButtons() []Offer {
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
	if outcome := it.Dialogue.Outcome; outcome != nil && outcome.Action.Button.IsJob() {
		it.Dialogue.Outcome = nil
	}
	if it.hasJob() {
		it.Dialogue.Action = nil
		it.Dialogue.Outcome = nil
	}
	return it
}

// Drafted returns the item with a job's draft on its card, for anyone to post. It is
// refused while a person's own comment or action is on the card.
func (it Item) Drafted(text string, opts Options, now time.Time) (Item, error) {
	job := it.lastAction()
	it, err := it.JobEnded().Compose(User{}, text, opts, now)
	if err != nil {
		return it, err
	}
	if job != nil && job.Button == Draft {
		it.Dialogue.Prompt.Root = job.Root // it answers what the card quoted when Draft was pressed
	}
	return it, nil
}

// Propose returns the item with a prompt to confirm one of its own buttons, which the
// control repository has suggested. That brings a new card. The prompt is pinned to the
// item as it is now.
func (it Item) Propose(b Button, why string, opts Options, now time.Time) (Item, error) {
	if len(it.withTimedOutAction(now).Dialogue.underWay()) > 0 || it.Dialogue.Prompt.isFor(Post) {
		return it, ErrBusy
	}
	proposed := it
	prompt := newPrompt(b, "")
	prompt.Text = why
	prompt.Proposed = now.UTC()
	proposed.Dialogue.Prompt = &prompt
	offers := proposed.openOffers(opts, now)
	i := slices.IndexFunc(offers, func(o Offer) bool { return o.Button == b })
	if i < 0 || !b.IsProposable() || proposed.Status(now) != StatusOpen {
		return it, ErrNotProposable
	}
	proposed.Dialogue.Prompt.Seal = offers[i].Seal()
	return proposed, nil
}
