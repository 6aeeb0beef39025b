package github

import (
	"cmp"
	"context"
	"time"

	"github.com/pager/pager/item"
)

// readTeamsPulls reads the team's open pull requests with their checks, once for each
// repository. What they were already waiting for is saved as backlog, so it pages as one summary.
func (p *poller) readTeamsPulls(ctx context.Context) error {
	open, err := get[[]thread](ctx, p.client, inRepo(p.repo, "/pulls?state=open&%s", newestUpdateFirst))
	if err != nil {
		return err
	}
	var firstErr error
	for _, t := range open {
		if _, inTeam := p.store.Team().Find(t.User.Login); !inTeam || t.Draft {
			continue
		}
		err := ignoreDenied(p.readTeamsPull(ctx, t.Number))
		if AffectsAllCalls(ctx, err) {
			return err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	// One that could not be read must not have all the others read again and again.
	if err := p.save(p.cursor.after(time.Now(), "")); err != nil {
		return err
	}
	return firstErr
}

func (p *poller) readTeamsPull(ctx context.Context, number int) error {
	it, err := p.store.Item(item.ThreadID(item.KindPull, p.repo.ID, number))
	if err != nil {
		return err
	}
	if it.Thread == nil {
		it.Kind = item.KindPull
		it.Thread = &item.Thread{Number: number}
	}
	it.Repo = p.repo
	signals, readErr := p.client.readPull(ctx, it)
	// The repository is read last, since one that has just become private must not pass for public.
	if err := p.confirmRepo(ctx); err != nil {
		return err
	}
	for i := range signals {
		signals[i].Repo = p.repo
	}
	if err := p.store.Save(PollResult{State: p.state, Repo: p.repo, Backlog: signals}); err != nil {
		return err
	}
	return readErr
}
