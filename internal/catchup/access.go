package catchup

import (
	"context"
	"slices"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// How often access to a repository is checked. A loss is seen within 30 minutes and
// is a problem 20 minutes later. Its end is seen within 10.
const (
	checkReadable   = 30 * time.Minute
	checkUnreadable = 10 * time.Minute
	checkDeleted    = 6 * time.Hour // GitHub can restore a deleted repository

	accessRound = 5 * time.Minute // divides each of the above
)

// A repoKey names a repository by its id, or by its name while GitHub has never shown it.
type repoKey struct {
	id   int64
	name string
}

func keyOf(id int64, name string) repoKey {
	if id != 0 {
		return repoKey{id: id}
	}
	return repoKey{name: name}
}

type accessCheck struct {
	at     time.Time
	access github.Access
}

// An accessWatch is the state of [Catchup.WatchAccess].
type accessWatch struct {
	*Catchup
	checks map[repoKey]accessCheck // the last of each repository
}

// WatchAccess keeps checking that the watched repositories can be read, until ctx
// ends. It does so whether or not they are polled: webhooks that stop look just
// like a quiet repository.
func (c *Catchup) WatchAccess(ctx context.Context) {
	w := accessWatch{Catchup: c, checks: map[repoKey]accessCheck{}}
	rounds := time.NewTicker(accessRound)
	defer rounds.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-rounds.C:
			if err := w.round(ctx, now); err != nil && ctx.Err() == nil {
				c.Log.Warn("Access to the repositories could not be checked", "error", err)
			}
		}
	}
}

// round checks the repositories that are due. It ends at a failure that is not one
// repository's, and the next round goes on from there.
func (w accessWatch) round(ctx context.Context, now time.Time) (err error) {
	defer catchPanic(&err)
	watched, err := w.watchedRepos()
	if err != nil {
		return err
	}
	lost, err := w.lossesAmong(watched)
	if err != nil {
		return err
	}
	for _, repo := range watched {
		key := keyOf(repo.ID, repo.Name)
		last := w.checks[key]
		if now.Sub(last.at).Round(accessRound) < checkPeriod(lost[key]) {
			continue
		}
		access, err := w.readAccess(ctx, repo, last.access)
		if err != nil {
			return err
		}
		if err := w.noteAccess(repo, lost[key], access); err != nil {
			return err
		}
		w.checks[key] = accessCheck{at: now, access: access}
	}
	return nil
}

func checkPeriod(u records.Unreadable) time.Duration {
	switch {
	case u.Deleted:
		return checkDeleted
	case len(u.Losses) > 0:
		return checkUnreadable
	default:
		return checkReadable
	}
}

// watchedRepos includes, without an id, the names in the settings that GitHub has never shown.
func (c *Catchup) watchedRepos() (watched []item.Repo, err error) {
	known, err := c.Records.Repos(records.All)
	if err != nil {
		return nil, err
	}
	policy := c.Policy()
	for _, repo := range known {
		if repo.Watched(policy) {
			watched = append(watched, repo.Repo)
		}
	}
	for _, name := range policy.Repos {
		hasName := func(repo records.Repo) bool { return item.Matches([]string{name}, repo.Names...) }
		if !isPattern(name) && !slices.ContainsFunc(known, hasName) {
			watched = append(watched, item.Repo{Name: name})
		}
	}
	return watched, nil
}

// lossesAmong returns what is known to be unreadable, and forgets it of the
// repositories that are no longer watched.
func (c *Catchup) lossesAmong(watched []item.Repo) (map[repoKey]records.Unreadable, error) {
	all, err := records.Read(c.Records, c.Records.AllUnreadable)
	if err != nil {
		return nil, err
	}
	lost := map[repoKey]records.Unreadable{}
	for _, u := range all {
		key := keyOf(u.ID, u.Name)
		if slices.ContainsFunc(watched, func(repo item.Repo) bool { return keyOf(repo.ID, repo.Name) == key }) {
			lost[key] = u
			continue
		}
		if err := c.noteAccess(item.Repo{ID: u.ID, Name: u.Name}, u, github.Access{}); err != nil {
			return nil, err
		}
	}
	return lost, nil
}

func (c *Catchup) readAccess(ctx context.Context, repo item.Repo, last github.Access) (github.Access, error) {
	if repo.ID != 0 {
		return c.GitHub.CheckAccess(ctx, repo, last)
	}
	found, err := c.GitHub.Repo(ctx, repo.Name)
	if github.Denied(err) {
		return github.HiddenAccess(err), nil
	}
	if err != nil {
		return github.Access{}, err
	}
	defer c.nudge()
	return github.Access{}, c.see([]item.Repo{found}, repo.Name)
}

// noteAccess stores a check's result.
func (c *Catchup) noteAccess(repo item.Repo, before records.Unreadable, access github.Access) error {
	if len(before.Losses) == 0 && len(access.Failures) == 0 {
		return nil
	}
	answers := map[item.RepoPart]string{}
	for part, failure := range access.Failures {
		answers[part] = failure.Error()
	}
	return c.Records.Update(func(tx *store.Tx) error { return c.Intake.NoteAccess(tx, repo, access.Hidden, answers) })
}
