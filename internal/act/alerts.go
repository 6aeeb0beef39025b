package act

import "context"

// dismiss closes the alerts that the card listed, and no others.
func (w work) dismiss(ctx context.Context) (string, error) {
	for _, alert := range w.Alerts.Listed() {
		err := w.do(ctx, "dismiss "+alert.Key(), func(ctx context.Context, gh line) error {
			now, err := gh.Alert(ctx, gh.repo, alert)
			if err == nil && len(now.Alerts.Open()) > 0 {
				now, err = gh.Dismiss(ctx, gh.repo, alert, w.Action.Choice)
			}
			if err != nil {
				return err
			}
			return w.learn(now)
		})
		if err != nil {
			return "", err
		}
	}
	return "", nil
}
