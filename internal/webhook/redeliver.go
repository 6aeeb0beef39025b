package webhook

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A missedWebhook is one that GitHub failed to deliver. It is the input of a redeliver run.
type missedWebhook struct {
	Hook    github.Hook            `json:"hook"`
	Attempt github.DeliveryAttempt `json:"attempt"`
}

// arrived is emitted for a webhook that a redeliver run waits for. Its key is the GUID.
var arrived = flow.NewEvent[struct{}]("webhook.arrived")

func (r *Receiver) defineRedeliver() (err error) {
	r.redeliver, err = flow.Define(r.cfg.Engine, flow.Spec[missedWebhook]{
		Name: "redeliver",
		Key:  func(m missedWebhook) string { return m.Attempt.GUID },
		Join: true,
		// Asking is a write, and writes are paced. One at a time keeps a button's write from
		// queueing behind many. A run that waits does not count.
		Together: flow.Together{Max: 1},
		Policy:   flow.Doubling,
		Tries:    16, // two to four hours, which outlasts most of GitHub's outages
	}, r.recoverWebhook)
	return err
}

// A requestResult is how one request for a redelivery went. The values are stored in runs.
type requestResult string

const (
	requested      requestResult = "asked"
	alreadyArrived requestResult = "already here"
	requestRefused requestResult = "refused"
)

// recoverWebhook is the redeliver flow. It asks GitHub up to three times to deliver a
// webhook again. If the webhook still does not arrive, it reads the payload from the API.
func (r *Receiver) recoverWebhook(ctx context.Context, m missedWebhook) (string, error) {
	for _, wait := range []time.Duration{20 * time.Second, 40 * time.Second, 2 * time.Minute} {
		result, err := flow.Step(ctx, "ask", func(ctx context.Context) (requestResult, error) {
			return r.requestRedelivery(ctx, m)
		})
		if err != nil {
			return "", err
		}
		switch result {
		case alreadyArrived:
			return "arrived", nil
		case requestRefused: // that says nothing against the hook
			return "fetched", r.fetchStep(ctx, m)
		}
		if _, ok := arrived.Wait(ctx, "wait", m.Attempt.GUID, wait); ok {
			return "arrived", nil
		}
	}
	err := flow.Do(ctx, "note the broken hook", func(ctx context.Context) error { return r.markBroken(ctx, m) })
	if err != nil {
		return "", err
	}
	return "fetched", r.fetchStep(ctx, m)
}

// requestRedelivery asks GitHub once, unless the webhook has arrived by now. After a 5xx
// or no answer GitHub may still make the attempt, so that counts as requested.
func (r *Receiver) requestRedelivery(ctx context.Context, m missedWebhook) (requestResult, error) {
	hasArrived, err := records.Read(r.cfg.Records, func(tx *store.Tx) (bool, error) {
		return r.cfg.Records.WasSeen(tx, arrivedKey(m.Attempt.GUID))
	})
	if err != nil {
		return "", err
	}
	if hasArrived {
		return alreadyArrived, nil
	}
	hook, err := r.named(m.Hook)
	if err != nil {
		return "", err
	}
	err = r.cfg.GitHub.Redeliver(ctx, hook, m.Attempt.ID)
	switch {
	case github.AffectsAllCalls(ctx, err):
		return "", retry.ClassifyRetrying401(ctx, err)
	case github.Refusal(err) != nil:
		return requestRefused, nil
	default:
		return requested, nil
	}
}

// markBroken records that a hook's deliveries do not arrive, and what GitHub says of the
// newest attempt. It also makes the repository be polled as if it had no webhooks.
func (r *Receiver) markBroken(ctx context.Context, m missedWebhook) error {
	hook, err := r.named(m.Hook)
	if err != nil {
		return err
	}
	newest := m.Attempt
	attempts, _, _ := r.cfg.GitHub.DeliveryAttempts(ctx, hook, "") // if this fails, the first attempt will do
	if i := slices.IndexFunc(attempts, func(a github.DeliveryAttempt) bool { return a.GUID == m.Attempt.GUID }); i >= 0 {
		newest = attempts[i]
	}
	return r.cfg.Records.Update(func(tx *store.Tx) error {
		err := r.cfg.Records.ChangeHook(tx, m.Hook.ID, func(h *records.Hook) {
			h.Broken = &records.FailedDelivery{Status: newest.Status, Code: newest.Code}
			h.Tried = time.Now().UTC()
		})
		if err != nil {
			return err
		}
		return r.cfg.Records.ChangeRepo(tx, m.Attempt.Repo, func(repo *records.Repo) { repo.Delivered = time.Time{} })
	})
}

func (r *Receiver) fetchStep(ctx context.Context, m missedWebhook) error {
	return flow.Do(ctx, "fetch", func(ctx context.Context) error { return retry.ClassifyRetrying401(ctx, r.fetch(ctx, m)) })
}

// fetch reads a webhook's payload from the API, and applies it.
func (r *Receiver) fetch(ctx context.Context, m missedWebhook) error {
	hook, err := r.named(m.Hook)
	if err != nil {
		return err
	}
	d, err := r.cfg.GitHub.FetchDelivery(ctx, hook, m.Attempt.ID)
	if err != nil {
		return fmt.Errorf("a missed %s webhook could not be fetched: %w", m.Attempt.Event, err)
	}
	return r.cfg.Records.Update(func(tx *store.Tx) error {
		if d.Repo.ID != 0 {
			if _, err := r.cfg.Records.MergeRepo(tx, d.Repo); err != nil {
				return err
			}
		}
		return r.apply(tx, d, item.Source(item.FetchedPrefix+d.Event))
	})
}
