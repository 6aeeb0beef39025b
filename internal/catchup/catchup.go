// Package catchup keeps the records level with GitHub. It stores the webhooks
// that arrive, gets back the ones that did not, and asks for what they leave out.
package catchup

import (
	"cmp"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// Config is what a [Catchup] works with.
type Config struct {
	Records *records.Records
	Engine  *flow.Engine
	GitHub  *github.Client
	Policy  func() item.Policy
	// HookURL is where GitHub delivers to this pager, if the settings say.
	HookURL string
	// FirstStart is when this pager first ran. Nothing older is redelivered.
	FirstStart time.Time
	Log        *slog.Logger
}

// A Catchup is safe for concurrent use.
type Catchup struct {
	Config
	// Intake is the one way for signals into the records.
	Intake *intake.Intake

	details   *flow.Flow[item.ID, struct{}]
	redeliver *flow.Flow[missed, string]

	started time.Time
	mu      sync.Mutex
	looked  map[string]look // by the id of each search for repositories
}

// New returns a Catchup, and defines its flows in the engine.
func New(cfg Config) (*Catchup, error) {
	c := &Catchup{Config: cfg, started: time.Now(), looked: map[string]look{}}
	c.Intake = &intake.Intake{Records: cfg.Records, Policy: cfg.Policy, Ask: c.ask}
	return c, errors.Join(c.defineDetails(), c.defineRedeliver())
}

// Receive stores a webhook's effect, and returns once that is durable.
func (c *Catchup) Receive(d github.Delivery) error {
	return c.Records.Update(func(tx *store.Tx) error { return c.receive(tx, d, d.Event) })
}

func (c *Catchup) receive(tx *store.Tx, d github.Delivery, source string) error {
	if d.Repo.ID != 0 {
		if _, err := c.Records.SeeRepo(tx, d.Repo); err != nil {
			return err
		}
	}
	if err := c.seeHook(tx, d.Hook, true); err != nil {
		return err
	}
	if d.GUID != "" {
		awaited, err := c.redeliver.UnderWay(tx, d.GUID)
		if awaited {
			err = arrived.EmitIn(c.Engine, tx, d.GUID, struct{}{})
		}
		if err != nil || !awaited && len(d.Signals) == 0 {
			return err
		}
		if first, err := c.Records.Receive(tx, webhookKey(d.GUID)); !first || err != nil {
			return err
		}
	}
	return c.Intake.Take(tx, source, d.Signals...)
}

func webhookKey(guid string) string { return "webhook " + guid }

// seeHook learns a hook. One that has just delivered is not broken.
func (c *Catchup) seeHook(tx *store.Tx, seen github.Hook, delivered bool) error {
	if seen.ID == 0 || seen.Repo == 0 && seen.Org == "" {
		return nil
	}
	return c.Records.ChangeHook(tx, seen.ID, func(h *records.Hook) {
		h.ID, h.Repo, h.Org, h.Known = seen.ID, seen.Repo, seen.Org, cmp.Or(h.Known, time.Now().UTC())
		if delivered {
			h.Broken = ""
		}
	})
}

// retryable tells the engine when a failed call to GitHub is worth another try.
func retryable(err error) error {
	if at, limited := github.RetryAt(err); limited {
		return flow.RetryAt(err, at)
	}
	if github.Refusal(err) != nil {
		return flow.NoRetry(err)
	}
	return err
}
