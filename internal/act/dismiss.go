package act

import (
	"context"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// dismissAlerts is the action of Dismiss. It dismisses the security alerts that the card
// listed, and none that has come since.
func (r actionRun) dismissAlerts(ctx context.Context) (item.Ending, error) {
	for _, alert := range r.item.Alerts.Listed() {
		err := r.idempotentStep(ctx, "dismiss "+alert.Key(), func(ctx context.Context, gh repoClient) error {
			return r.tryDismissAlert(ctx, gh, alert)
		})
		if err != nil {
			return item.Ending{}, err
		}
	}
	return item.Ending{}, nil
}

func (r actionRun) tryDismissAlert(ctx context.Context, gh repoClient, alert item.Alert) error {
	open, err := r.isAlertOpen(ctx, gh, alert)
	if err != nil || !open {
		return err
	}
	var dismissed item.Signal
	err = r.write(func() (err error) {
		dismissed, err = gh.Dismiss(ctx, gh.repo, alert, r.action.Choice)
		return err
	})
	if err != nil {
		return err
	}
	return r.applySignals(dismissed)
}

// isAlertOpen reads an alert from GitHub. If it is closed, the card is brought up to date.
func (r actionRun) isAlertOpen(ctx context.Context, gh repoClient, alert item.Alert) (bool, error) {
	signal, err := gh.Alert(ctx, gh.repo, alert)
	if err != nil {
		return false, err
	}
	if len(signal.Alerts.Open()) > 0 {
		return true, nil
	}
	return false, r.applySignals(signal)
}

func (r actionRun) areAlertsDismissedInRecords(_ *store.Tx, current item.Item) (bool, error) {
	for _, alert := range r.item.Alerts.Listed() {
		if (*current.Alerts)[alert.Key()].Open {
			return false, nil
		}
	}
	return true, nil
}

// areAlertsDismissedOnGitHub reads every alert, so that the card loses each one that is closed.
func (r actionRun) areAlertsDismissedOnGitHub(ctx context.Context, gh repoClient) (bool, error) {
	allDismissed := true
	for _, alert := range r.item.Alerts.Listed() {
		open, err := r.isAlertOpen(ctx, gh, alert)
		if err != nil {
			return false, err
		}
		if open {
			allDismissed = false
		}
	}
	return allDismissed, nil
}
