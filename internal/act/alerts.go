package act

import (
	"context"
	"slices"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// dismiss closes the alerts that the card listed, and no others.
func (w work) dismiss(ctx context.Context) (item.Ending, error) {
	for _, alert := range w.Alerts.Listed() {
		err := w.do(ctx, "dismiss "+alert.Key(), func(ctx context.Context, gh line) error {
			return w.dismissOne(ctx, gh, alert)
		})
		if err != nil {
			return item.Ending{}, err
		}
	}
	return item.Ending{}, nil
}

func (w work) dismissOne(ctx context.Context, gh line, alert item.Alert) error {
	open, err := w.isOpen(ctx, gh, alert)
	if err != nil || !open {
		return err
	}
	var dismissed item.Signal
	err = w.write(func() (err error) {
		dismissed, err = gh.Dismiss(ctx, gh.repo, alert, w.Dialogue.Action.Choice)
		return err
	})
	if err != nil {
		return err
	}
	return w.learn(dismissed)
}

// isOpen reads an alert again, and takes it in if it has been closed.
func (w work) isOpen(ctx context.Context, gh line, alert item.Alert) (bool, error) {
	now, err := gh.Alert(ctx, gh.repo, alert)
	if err != nil {
		return false, err
	}
	if len(now.Alerts.Open()) > 0 {
		return true, nil
	}
	return false, w.learn(now)
}

func (w work) dismissalRecorded(_ *store.Tx, now item.Item) (bool, error) {
	return !slices.ContainsFunc(w.Alerts.Listed(), func(a item.Alert) bool { return (*now.Alerts)[a.Key()].Open }), nil
}

func (w work) dismissalOnGitHub(ctx context.Context, gh line) (bool, error) {
	all := true
	for _, alert := range w.Alerts.Listed() {
		open, err := w.isOpen(ctx, gh, alert)
		if err != nil {
			return false, err
		}
		all = all && !open
	}
	return all, nil
}
