// Package webhook stores GitHub's webhooks, and recovers the ones that did not arrive.
// It promises no stable API.
//
// Start at [Receiver.Receive], which [github.WebhookHandler] calls for each verified
// webhook. GitHub never retries a failed delivery, so recovery has three parts:
//
//   - hooks.go learns which hooks deliver to this pager.
//   - deliveries.go, as part of [Receiver.RedeliveriesStep], finds their failed attempts.
//   - redeliver.go is the flow that gets one missed webhook back.
package webhook

import (
	"context"
	"sync"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// Config is what a [Receiver] works with.
type Config struct {
	Records *records.Records
	Intake  *intake.Intake
	Engine  *flow.Engine
	GitHub  *github.Client
	Policy  func() item.Policy
	Repos   RepoFinder
	Teams   TeamLearner

	// Enabled is set if pager has a webhook secret, and so accepts webhooks.
	Enabled bool
	// RepoHookURL is the address to look for in each repository's list of hooks. If it is
	// empty, a repository's hook is learned only from its first delivery.
	RepoHookURL string
	// FirstStart is when this pager first ran. Nothing older is redelivered.
	FirstStart time.Time
}

// A RepoFinder finds the repositories that the settings name. Package poll has it.
type RepoFinder interface {
	// ScheduledSearches returns the ids of the searches that the schedule should run now.
	ScheduledSearches(now time.Time) []string
	// Search runs one of those searches.
	Search(ctx context.Context, id string) error
	// Wake says that the records may have a new repository. It does not block.
	Wake()
}

// A TeamLearner learns the people's teams. Package members has it. Neither method blocks.
type TeamLearner interface {
	// Wake says that the records may have a repository of a new organisation.
	Wake()
	// Expire says that an organisation's teams have changed.
	Expire(org string)
}

// A Receiver stores webhooks and recovers missed ones. It is safe for concurrent use.
type Receiver struct {
	cfg       Config
	started   time.Time
	redeliver *flow.Flow[missedWebhook, string]

	mu            sync.Mutex
	appHookLookup appHookLookup
}

// New returns a Receiver, and defines its flow in the engine.
func New(cfg Config) (*Receiver, error) {
	r := &Receiver{cfg: cfg, started: time.Now()}
	if err := r.defineRedeliver(); err != nil {
		return nil, err
	}
	return r, nil
}

// Receive stores a webhook's effect in one write, and returns once that is on disk.
// Receiving the same webhook again changes nothing.
func (r *Receiver) Receive(d github.Delivery) error {
	return r.cfg.Records.Update(func(tx *store.Tx) error {
		if err := r.updateRepo(tx, d.Repo); err != nil {
			return err
		}
		if err := r.noteHookDelivered(tx, d.Hook); err != nil {
			return err
		}
		return r.apply(tx, d, item.Source(d.Event))
	})
}

// updateRepo stores what a webhook says of its repository, such as a new name, and when its
// webhooks last arrived. To save writes, it updates that time once an hour at most.
func (r *Receiver) updateRepo(tx *store.Tx, seen item.Repo) error {
	if seen.ID == 0 {
		return nil
	}
	repo, err := r.cfg.Records.MergeRepo(tx, seen)
	if err != nil {
		return err
	}
	if time.Since(repo.Delivered) < time.Hour {
		return nil
	}
	if repo.Delivered.IsZero() {
		tx.AfterCommit(r.cfg.Repos.Wake) // its first webhook, so the poller may not know of it
		tx.AfterCommit(r.cfg.Teams.Wake)
	}
	return r.cfg.Records.ChangeRepo(tx, repo.ID, func(repo *records.Repo) { repo.Delivered = time.Now().UTC() })
}

// apply passes a webhook to the intake, unless it has come before. It serves for live,
// redelivered and fetched webhooks alike.
func (r *Receiver) apply(tx *store.Tx, d github.Delivery, source item.Source) error {
	if _, isPerson := r.cfg.Policy().Team.Find(d.Membership.Login); isPerson {
		r.cfg.Teams.Expire(d.Membership.Org) // nothing is stored: teams are read at each start anyway
	}
	mustApply, err := r.markArrived(tx, d)
	if err != nil || !mustApply {
		return err
	}
	if d.DeletesRepo() {
		return r.cfg.Intake.SettleDeletedRepo(tx, source, d.Repo.ID)
	}
	return r.cfg.Intake.Apply(tx, source, d.Signals...)
}

// markArrived records a webhook's GUID, and wakes the redeliver run that waits for it, if
// there is one. mustApply is false for a repeat, and may be for a webhook with no effect.
func (r *Receiver) markArrived(tx *store.Tx, d github.Delivery) (mustApply bool, err error) {
	if d.GUID == "" {
		return true, nil
	}
	awaited, err := r.redeliver.UnderWay(tx, d.GUID)
	if err != nil {
		return false, err
	}
	hasEffect := len(d.Signals) > 0 || d.DeletesRepo()
	if !hasEffect && !awaited {
		return false, nil // not worth a record
	}
	if awaited {
		if err := arrived.EmitIn(r.cfg.Engine, tx, d.GUID, struct{}{}); err != nil {
			return false, err
		}
	}
	return r.cfg.Records.MarkSeen(tx, arrivedKey(d.GUID))
}

// arrivedKey is the key under which the records remember that a webhook has arrived.
func arrivedKey(guid string) string { return "webhook " + guid }
