package poll

import (
	"context"
	"slices"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const (
	// accessRoundEvery is how often pager looks for access checks that are due.
	accessRoundEvery = time.Minute
	// accessPause is the wait before the first round, which lets polling go first, and
	// the wait after a round that failed.
	accessPause = 5 * time.Minute
)

// WatchAccess keeps checking that the watched repositories can be read, until ctx ends.
// It makes a call only for a part that polling has not read lately. It runs even while
// polling is off, since webhooks that have stopped look just like a quiet repository.
func (p *Poller) WatchAccess(ctx context.Context) {
	next := time.Now().Add(accessPause)
	for backoff.Sleep(ctx, time.Until(next)) == nil {
		now := time.Now()
		next = now.Add(accessRoundEvery)
		if err := p.checkDueAccess(ctx, now); err != nil && ctx.Err() == nil {
			p.cfg.Log.Warn("Access to the repositories could not be checked", "error", err)
			next = now.Add(accessPause)
		}
	}
}

// checkDueAccess is one round. It stops at a failure that is not one repository's own,
// and the remaining checks stay due. Among many repositories, a check for which there is
// no suspicion waits as the sweep does, since a first check counts against the rate limit.
func (p *Poller) checkDueAccess(ctx context.Context, now time.Time) (err error) {
	defer catchPanic(&err)
	repos, err := p.reposToCheck()
	if err != nil {
		return err
	}
	losses, err := p.keepLossesOf(repos)
	if err != nil {
		return err
	}
	for _, repo := range repos {
		lost := losses[keyOf(repo.ID, repo.Name)]
		parts, last := p.access.due(repo, lost, now)
		isRoutine := len(lost.Losses) == 0 && !p.access.wasDenied(repo)
		mustWait := isRoutine && p.areMany(len(repos)) && !p.cfg.GitHub.HasRoom(repo, github.PrioritySweep)
		if len(parts) == 0 || mustWait {
			continue
		}
		result, err := p.checkAccess(ctx, repo, parts, last)
		if err != nil {
			return err
		}
		if err := p.saveAccess(repo, lost, result); err != nil {
			return err
		}
		p.access.noteCheck(repo, parts, result)
	}
	return nil
}

// reposToCheck returns the watched repositories. It adds, without an id, each name in
// the settings that GitHub has never shown.
func (p *Poller) reposToCheck() ([]item.Repo, error) {
	policy := p.cfg.Policy()
	watched, err := p.cfg.Records.WatchedRepos(policy)
	if err != nil {
		return nil, err
	}
	foreign, err := p.cfg.Records.ForeignRepos(policy)
	if err != nil {
		return nil, err
	}
	var repos []item.Repo
	for _, repo := range watched {
		repos = append(repos, repo.Repo)
	}
	for _, name := range policy.Repos {
		hasName := func(repo records.Repo) bool { return item.Matches([]string{name}, repo.Names...) }
		if !isPattern(name) && !slices.ContainsFunc(watched, hasName) && !slices.ContainsFunc(foreign, hasName) {
			repos = append(repos, item.Repo{Name: name})
		}
	}
	return repos, nil
}

// keepLossesOf returns the recorded losses of the given repositories. It clears those of
// any other repository, which is no longer watched.
func (p *Poller) keepLossesOf(repos []item.Repo) (map[repoKey]records.Unreadable, error) {
	all, err := records.Read(p.cfg.Records, p.cfg.Records.AllUnreadable)
	if err != nil {
		return nil, err
	}
	watched := map[repoKey]bool{}
	for _, repo := range repos {
		watched[keyOf(repo.ID, repo.Name)] = true
	}
	losses := map[repoKey]records.Unreadable{}
	for _, lost := range all {
		key := keyOf(lost.ID, lost.Name)
		if watched[key] {
			losses[key] = lost
			continue
		}
		if err := p.saveAccess(item.Repo{ID: lost.ID, Name: lost.Name}, lost, github.Access{}); err != nil {
			return nil, err
		}
	}
	return losses, nil
}

// checkAccess asks GitHub. For a repository without an id, it looks up the name.
func (p *Poller) checkAccess(
	ctx context.Context, repo item.Repo, parts []item.RepoPart, last github.Access,
) (github.Access, error) {
	if repo.ID != 0 {
		return p.cfg.GitHub.CheckAccess(ctx, repo, parts, last)
	}
	err := p.lookUpName(ctx, repo.Name)
	if github.Denied(err) {
		return github.HiddenAccess(err), nil
	}
	if err != nil {
		return github.Access{}, err
	}
	p.Wake()
	return github.Access{}, nil
}

// saveAccess stores a check's result. It writes nothing if all was readable and still is.
func (p *Poller) saveAccess(repo item.Repo, before records.Unreadable, result github.Access) error {
	if len(before.Losses) == 0 && len(result.Failures) == 0 {
		return nil
	}
	failures := map[item.RepoPart]item.CallFailure{}
	for part, err := range result.Failures {
		failures[part] = github.FailureOf(err)
	}
	return p.cfg.Records.Update(func(tx *store.Tx) error { return p.cfg.Intake.NoteAccess(tx, repo, result.Hidden, failures) })
}
