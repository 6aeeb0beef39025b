package act

import (
	"context"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// A shownPull is a pull request as a card showed it.
type shownPull struct {
	number int
	head   string // a commit; empty if the card knew none
	base   string // a branch
}

// shownPull returns the run's own item, which must be a pull request.
func (r actionRun) shownPull() shownPull {
	thread := r.item.Thread
	return shownPull{number: thread.Number, head: thread.Refs.Head, base: thread.Refs.Base}
}

// readPull reads a pull request from GitHub, and brings its card up to date.
func (r actionRun) readPull(ctx context.Context, gh repoClient, number int) (github.Pull, error) {
	pull, err := gh.Pull(ctx, gh.repo, number)
	if err != nil {
		return github.Pull{}, err
	}
	return pull, r.applySignals(pull.Signals...)
}

// readUnchangedPull is [actionRun.readPull], but refuses the action if the pull request
// has another head or base than the card showed.
func (r actionRun) readUnchangedPull(ctx context.Context, gh repoClient, shown shownPull) (github.Pull, error) {
	pull, err := r.readPull(ctx, gh, shown.number)
	if err != nil {
		return github.Pull{}, err
	}
	changed := pull.Refs.Head != shown.head || pull.Refs.Base != shown.base
	if changed && shown.head != "" {
		return github.Pull{}, refuse(item.ReasonChanged)
	}
	return pull, nil
}

// checkPullIsOpen refuses the action unless the run's pull request is open, and is as
// the card showed it.
func (r actionRun) checkPullIsOpen(ctx context.Context, gh repoClient) error {
	pull, err := r.readUnchangedPull(ctx, gh, r.shownPull())
	if err != nil {
		return err
	}
	if pull.Header.Ended != "" {
		return refuseFor(item.Reason{Code: item.ReasonAlreadyEnded, Verb: pull.Header.Ended})
	}
	return nil
}
