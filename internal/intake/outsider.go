package intake

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// Someone whom a signal calls an outsider may be a private member of the organisation. If
// GitHub's answer about them is known, the signal is corrected. If not, it is applied as it
// is, and the item is corrected when package members has got the answer.

// answerWait is how long a card waits for that answer.
const answerWait = 2 * time.Second

// identify completes the actors of a thread's signal with the settings and the known answers.
// It notes the teams for which it has none.
func (b batch) identify(s item.Signal) (item.Signal, error) {
	s = s.WithActors(b.policy.Identify)
	for _, login := range s.Outsiders() {
		permission, _, err := b.records.Permission(b.tx, s.Repo.ID, login)
		if err != nil {
			return s, err
		}
		if permission.CanWrite {
			s = s.WithMaintainer(login)
		}
	}
	return s, b.noteUnknownTeams(s)
}

// askAboutOutsiders stores a query for each of a signal's outsiders who has no answer, and
// holds the card. It asks nothing for an item that needs nobody anyway, or that has an owner:
// an outsider is nobody's turn there, and the shared credential must not touch its repository.
func (b batch) askAboutOutsiders(rec records.Record, s item.Signal, now time.Time) error {
	if s.Thread == nil || rec.IsOwned() || rec.Status(now) == item.StatusSettled {
		return nil
	}
	for _, login := range s.Outsiders() {
		_, known, err := b.records.Permission(b.tx, s.Repo.ID, login)
		if err != nil {
			return err
		}
		if known {
			continue
		}
		query := records.PermissionQuery{Repo: s.Repo.ID, Login: login, Item: rec.ID, Added: now.UTC()}
		isNew, err := b.records.AddPermissionQuery(b.tx, query)
		if err != nil {
			return err
		}
		if isNew && !rec.Need(now).Urgent {
			b.records.Hold(rec.ID, records.AwaitedPermission, answerWait)
		}
	}
	return nil
}

// ApplyPermission stores GitHub's answer about a lower-case login. It corrects the items
// that waited for it, and lets their cards go out.
func (in *Intake) ApplyPermission(tx *store.Tx, repo int64, login string, canWrite bool) error {
	queries, err := in.Records.SetPermission(tx, repo, login, canWrite)
	if err != nil {
		return err
	}
	for _, query := range queries {
		tx.AfterCommit(func() { in.Records.Release(query.Item, records.AwaitedPermission) })
		if !canWrite {
			continue
		}
		if err := in.correct(tx, query); err != nil {
			return err
		}
	}
	return nil
}

// correct makes a maintainer of the outsider whom an item has asked about.
func (in *Intake) correct(tx *store.Tx, query records.PermissionQuery) error {
	rec, err := in.Records.Get(tx, query.Item)
	if err != nil || rec.ID == "" {
		return err
	}
	repo, err := in.Records.Repo(tx, query.Repo)
	if err != nil {
		return err
	}
	now := time.Now()
	before := rec.Item
	policy := in.Policy()
	rec.Item = rec.WithMaintainer(query.Login)
	if !rec.Routing.Unreadable {
		rec.Routing = policy.Route(rec.Item, repo.Names) // the author may have turned out to be a bot
	}
	rec.Item = rec.WithoutStalePrompt(before, policy.Options, now)
	if decision := rec.Decide(now); decision != before.Decide(now) {
		rec.AddHistory(now, item.HistoryEntry{Event: item.HistorySignal, Source: item.SourceDetails, Decision: decision})
	}
	return in.save(tx, rec)
}
