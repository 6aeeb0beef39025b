// Package members asks GitHub what its messages do not tell about people. It promises no
// stable API. It has two jobs, each with a Run method to start at:
//
//   - [Permissions] finds out whether an outsider is really a private member with write access.
//   - [Teams] learns which GitHub teams the people are in.
//
// A refusal costs only that knowledge. The package keeps one table:
//
//	teams  organisation -> login -> the slugs of that person's teams
package members

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// Permissions answers each [records.PermissionQuery] that the intake stores.
type Permissions struct {
	Records *records.Records
	Intake  *intake.Intake
	GitHub  *github.Client
	Log     *slog.Logger
}

// Run answers queries, one at a time, until ctx ends. After a failure it pauses, but a
// new query is always tried at once, since a card is waiting for it.
func (p *Permissions) Run(ctx context.Context) {
	failures := 0
	for ctx.Err() == nil {
		query, err := records.Read(p.Records, p.Records.NextPermissionQuery)
		if err == nil && query.Item != "" {
			err = p.answer(ctx, query)
			if err == nil {
				failures = 0
				continue
			}
		}
		var retry <-chan time.Time
		if err != nil && ctx.Err() == nil {
			failures++
			if failures == 1 {
				p.Log.Warn("GitHub could not be asked whether an outsider has write access", "error", err)
			}
			retry = time.After(backoff.Delay(5*time.Second, 15*time.Minute, failures))
		}
		select {
		case <-p.Records.QueryAdded():
		case <-retry:
		case <-ctx.Done():
		}
	}
}

// answer asks GitHub one query. If GitHub will not tell, the outsider stays one.
func (p *Permissions) answer(ctx context.Context, query records.PermissionQuery) error {
	repo, err := records.Read(p.Records, func(tx *store.Tx) (records.Repo, error) { return p.Records.Repo(tx, query.Repo) })
	if err != nil {
		return err
	}
	repo.ID = query.Repo // in case its row is damaged
	canWrite, err := p.GitHub.CanWrite(ctx, repo.Repo, query.Login)
	if err != nil && !github.Denied(err) {
		p.Records.Release(query.Item, records.AwaitedPermission)
		saveErr := p.Records.Update(func(tx *store.Tx) error { return p.Records.PostponePermissionQuery(tx, query) })
		return errors.Join(err, saveErr)
	}
	return p.Records.Update(func(tx *store.Tx) error { return p.Intake.ApplyPermission(tx, query.Repo, query.Login, canWrite) })
}
