package catchup

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// missed is a webhook that GitHub failed to deliver.
type missed struct {
	Hook    github.Hook            `json:"hook"`
	Attempt github.DeliveryAttempt `json:"attempt"`
}

// arrived is emitted, with its GUID as the key, for a webhook that a run awaits.
var arrived = flow.NewEvent[struct{}]("webhook.arrived")

func (c *Catchup) defineRedeliver() (err error) {
	c.redeliver, err = flow.Define(c.Engine, flow.Spec[missed]{
		Name: "redeliver", Join: true, Key: func(m missed) string { return m.Attempt.GUID },
		Together: flow.Together{Max: 1},    // asking at a time, so that no press queues behind them; waiting takes no place
		Policy:   flow.Doubling, Tries: 16, // two to four hours, which outlasts most of GitHub's outages
	}, c.retrieve)
	return err
}

// How one request for a redelivery went.
const (
	asked      = "asked"
	notNeeded  = "already here"
	notAllowed = "refused"
)

// retrieve asks for a webhook three times, and then fetches it.
func (c *Catchup) retrieve(ctx context.Context, m missed) (string, error) {
	how := asked
	for _, wait := range []time.Duration{20 * time.Second, 40 * time.Second, 2 * time.Minute} {
		var err error
		if how, err = flow.Step(ctx, "ask", func(ctx context.Context) (string, error) { return c.askAgain(ctx, m) }); err != nil {
			return "", err
		}
		if how == notAllowed {
			break
		}
		if how == notNeeded {
			return "arrived", nil
		}
		if _, ok := arrived.Wait(ctx, "wait", m.Attempt.GUID, wait); ok {
			return "arrived", nil
		}
	}
	if how == asked {
		if err := flow.Do(ctx, "note the broken hook", func(ctx context.Context) error { return c.noteBroken(ctx, m) }); err != nil {
			return "", err
		}
	}
	return "fetched", flow.Do(ctx, "fetch", func(ctx context.Context) error { return sortErr(ctx, c.fetch(ctx, m)) })
}

// askAgain fails only for a rate limit or a refused token. Any other error may hide an attempt that
// was made, and so counts as one.
func (c *Catchup) askAgain(ctx context.Context, m missed) (string, error) {
	here, err := records.Read(c.Records, func(tx *store.Tx) (bool, error) {
		return c.Records.WasSeen(tx, webhookKey(m.Attempt.GUID))
	})
	if here || err != nil {
		return notNeeded, err
	}
	hook, err := c.locate(m.Hook)
	if err != nil {
		return "", err
	}
	err = c.GitHub.Redeliver(ctx, hook, m.Attempt.ID)
	if _, limited := github.RetryAt(err); limited || ctx.Err() != nil || github.HasStatus(err, http.StatusUnauthorized) {
		return "", sortErr(ctx, err)
	}
	if github.Refusal(err) != nil {
		return notAllowed, nil
	}
	return asked, nil
}

// noteBroken records what GitHub says of the newest attempt, or else of the first.
func (c *Catchup) noteBroken(ctx context.Context, m missed) error {
	hook, err := c.locate(m.Hook)
	if err != nil {
		return err
	}
	last := m.Attempt
	attempts, _, _ := c.GitHub.DeliveryAttempts(ctx, hook, "")
	if i := slices.IndexFunc(attempts, func(a github.DeliveryAttempt) bool { return a.GUID == last.GUID }); i >= 0 {
		last = attempts[i]
	}
	how := fmt.Sprintf("deliveries end in %q (%d)", last.Status, last.Code)
	if last.OK() {
		how = "deliveries are acknowledged by something other than this pager"
	}
	return c.Records.Update(func(tx *store.Tx) error {
		return errors.Join(
			c.Records.ChangeHook(tx, m.Hook.ID, func(h *records.Hook) { h.Broken, h.Tried = how, time.Now().UTC() }),
			c.Records.ChangeRepo(tx, m.Attempt.Repo, func(r *records.Repo) { r.Delivered = time.Time{} }))
	})
}

func (c *Catchup) fetch(ctx context.Context, m missed) error {
	hook, err := c.locate(m.Hook)
	if err != nil {
		return err
	}
	d, err := c.GitHub.FetchDelivery(ctx, hook, m.Attempt.ID)
	if err != nil {
		return fmt.Errorf("a missed %s webhook could not be fetched: %w", m.Attempt.Event, err)
	}
	return c.Records.Update(func(tx *store.Tx) error {
		if d.Repo.ID != 0 {
			if _, err := c.Records.MergeRepo(tx, d.Repo); err != nil {
				return err
			}
		}
		return c.take(tx, d, item.Source(item.FetchedPrefix+d.Event))
	})
}

// locate adds the present name of a hook's repository.
func (c *Catchup) locate(hook github.Hook) (github.NamedHook, error) {
	repo, err := records.Read(c.Records, func(tx *store.Tx) (records.Repo, error) { return c.Records.Repo(tx, hook.Repo) })
	return github.NamedHook{Hook: hook, RepoName: repo.Name}, err
}
