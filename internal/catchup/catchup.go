// Package catchup keeps the records level with GitHub. It stores the webhooks
// that arrive, gets back the ones that did not, asks for what they leave out, and
// polls. It keeps one table:
//
//	polls  repository id -> how far it has been polled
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
	// Shared returns the login under which GitHub writes, or "" while that is not known.
	Shared func() string
	// Every is how often a repository is polled, and Hooked how often while its
	// webhooks are arriving. Both are zero if polling is off.
	Every, Hooked time.Duration
	// Webhooks is set if the door is open.
	Webhooks bool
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
	found   chan struct{} // delivers when there may be a new repository to poll

	mu       sync.Mutex
	unpolled map[feedOf]gap
	limitEnd time.Time         // of the rate limit that was logged last
	searches map[string]search // by id
}

// New returns a Catchup, and defines its flows in the engine.
func New(cfg Config) (*Catchup, error) {
	c := &Catchup{Config: cfg, started: time.Now(), found: make(chan struct{}, 1), searches: map[string]search{}, unpolled: map[feedOf]gap{}}
	c.Intake = &intake.Intake{Records: cfg.Records, Policy: cfg.Policy, SharedLogin: cfg.Shared, RequestDetails: c.ask}
	return c, errors.Join(c.defineDetails(), c.defineRedeliver())
}

// Receive stores a webhook's effect, and returns once that is durable.
func (c *Catchup) Receive(d github.Delivery) error {
	return c.Records.Update(func(tx *store.Tx) error {
		return errors.Join(c.noteDelivery(tx, d.Repo), c.seeHook(tx, d.Hook, true), c.take(tx, d, item.Source(d.Event)))
	})
}

// noteDelivery remembers that a repository's webhooks are arriving.
func (c *Catchup) noteDelivery(tx *store.Tx, seen item.Repo) error {
	if seen.ID == 0 {
		return nil
	}
	repo, err := c.Records.MergeRepo(tx, seen)
	if err != nil || time.Since(repo.Delivered) < time.Hour {
		return err
	}
	if repo.Delivered.IsZero() {
		tx.AfterCommit(c.nudge)
	}
	return c.Records.ChangeRepo(tx, repo.ID, func(r *records.Repo) { r.Delivered = time.Now().UTC() })
}

// take applies a webhook once, however it came, and tells the run that awaits it.
func (c *Catchup) take(tx *store.Tx, d github.Delivery, source item.Source) error {
	if d.GUID != "" {
		awaited, err := c.redeliver.UnderWay(tx, d.GUID)
		if awaited {
			err = arrived.EmitIn(c.Engine, tx, d.GUID, struct{}{})
		}
		if err != nil || !awaited && len(d.Signals) == 0 && !d.DeletesRepo() {
			return err
		}
		if first, err := c.Records.MarkSeen(tx, webhookKey(d.GUID)); !first || err != nil {
			return err
		}
	}
	if d.DeletesRepo() {
		return c.Intake.SettleDeletedRepo(tx, source, d.Repo.ID)
	}
	return c.Intake.Apply(tx, source, d.Signals...)
}

func webhookKey(guid string) string { return "webhook " + guid }

// seeHook learns a hook. One that has just delivered is not broken.
func (c *Catchup) seeHook(tx *store.Tx, seen github.Hook, delivered bool) error {
	if ours := seen.ID == github.AppHook && c.GitHub.IsApp(); !ours && (seen.ID == 0 || seen.Repo == 0 && seen.Org == "") {
		return nil
	}
	return c.Records.ChangeHook(tx, seen.ID, func(h *records.Hook) {
		h.ID, h.Repo, h.Org, h.Known = seen.ID, seen.Repo, seen.Org, cmp.Or(h.Known, time.Now().UTC())
		if delivered {
			h.Broken = ""
		}
	})
}
