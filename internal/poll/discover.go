package poll

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

// How often repositories are searched for, besides at each start.
const (
	lookUpNameEvery = 6 * time.Hour // for a repository that the settings name
	listReposEvery  = time.Hour     // for those that match a pattern or the default, which may be new
)

// The ids of the searches. They show in the schedule's reports.
const (
	nameSearchPrefix = "setting/" // and the name's place in github.repos, from 1
	listSearch       = "repos"
)

func isPattern(name string) bool { return strings.Contains(name, "*") }

// ScheduledSearches returns the ids of the searches for repositories that the schedule
// should run now. There are none while polling is on, since [Poller.Run] then runs them.
func (p *Poller) ScheduledSearches(now time.Time) []string {
	if p.pollingIsOn() {
		return nil
	}
	return p.dueSearches(now)
}

func (p *Poller) dueSearches(now time.Time) []string {
	var ids []string
	names := p.cfg.Policy().Repos
	for i, name := range names {
		id := fmt.Sprint(nameSearchPrefix, i+1)
		if !isPattern(name) && p.searches.get(id).isDue(p.lookUpPeriod(name), now) {
			ids = append(ids, id)
		}
	}
	hasUnnamedRepos := len(names) == 0 || slices.ContainsFunc(names, isPattern)
	needsAllRepos := p.pollingIsOn() || p.cfg.AlwaysListRepos
	if hasUnnamedRepos && needsAllRepos && p.searches.get(listSearch).isDue(listReposEvery, now) {
		ids = append(ids, listSearch)
	}
	return ids
}

// lookUpPeriod returns how often to look up a name in the settings. If its repository has
// been renamed, a new one can take the name at any time, so it is looked up more often.
func (p *Poller) lookUpPeriod(name string) time.Duration {
	repo, err := records.Read(p.cfg.Records, func(tx *store.Tx) (records.Repo, error) { return p.cfg.Records.RepoNamed(tx, name) })
	if err == nil && repo.ID != 0 && !strings.EqualFold(repo.Name, name) {
		return listReposEvery
	}
	return lookUpNameEvery
}

func (p *Poller) runDueSearches(ctx context.Context) {
	for _, id := range p.dueSearches(time.Now()) {
		err := p.Search(ctx, id)
		if github.AffectsAllCalls(ctx, err) {
			return
		}
		if err != nil {
			p.cfg.Log.Warn("A search for repositories failed", "search", id, "error", err)
		}
	}
}

// Search runs the search with an id, and stores the repositories that it finds. If GitHub
// will not show them, that becomes a note in health and is no error.
func (p *Poller) Search(ctx context.Context, id string) error {
	if id == listSearch {
		return p.listRepos(ctx)
	}
	names := p.cfg.Policy().Repos
	place, err := strconv.Atoi(strings.TrimPrefix(id, nameSearchPrefix))
	if err != nil || place < 1 || place > len(names) {
		return fmt.Errorf("there is no search %q", id)
	}
	name := names[place-1]
	return p.searches.finish(id, name+", which github.repos names", p.lookUpName(ctx, name))
}

// lookUpName ties a name to its repository's id, even if the repository has been renamed.
// It also learns whether the repository is other people's: see [records.Repo.IsForeign].
func (p *Poller) lookUpName(ctx context.Context, name string) error {
	seen, role, err := p.cfg.GitHub.RepoWithRole(ctx, item.Repo{Name: name})
	if err != nil {
		return err
	}
	noRole := role == github.RoleNone
	var mayHaveChanged bool // from watched to unwatched, or back
	err = p.cfg.Records.Update(func(tx *store.Tx) error {
		repo, err := p.cfg.Records.MergeRepo(tx, seen, name)
		mayHaveChanged = repo.Left || noRole
		if err != nil || repo.NoRole == noRole {
			return err
		}
		return p.cfg.Records.ChangeRepo(tx, seen.ID, func(repo *records.Repo) { repo.NoRole = noRole })
	})
	if err != nil || !mayHaveChanged {
		return err
	}
	return p.cfg.Intake.FollowRepoSettings()
}

// listRepos finds the repositories that the settings do not name one by one. If the
// schedule's calls run out, the next search resumes at the same page.
func (p *Poller) listRepos(ctx context.Context) error {
	names := p.cfg.Policy().Repos
	ownedOnly := len(names) == 0
	page := max(p.searches.get(listSearch).nextPage, 1)
	for schedule.CallsLeft(ctx) > 0 {
		// An App's listing can return some repositories together with an error.
		repos, next, listErr := p.cfg.GitHub.Repos(ctx, ownedOnly, page)
		wanted := slices.DeleteFunc(repos, func(repo item.Repo) bool { return !item.Matches(names, repo.Name) })
		if err := p.saveRepos(wanted); err != nil {
			return err
		}
		if listErr != nil || next == 0 {
			return p.searches.finish(listSearch, "its user's repositories", listErr)
		}
		page = next
		p.searches.set(listSearch, search{nextPage: page})
	}
	return nil
}

// saveRepos stores repositories that the settings want. If the settings had stopped covering
// one, its items come back.
func (p *Poller) saveRepos(repos []item.Repo) error {
	var anyReturned bool
	err := p.cfg.Records.Update(func(tx *store.Tx) error {
		for _, seen := range repos {
			repo, err := p.cfg.Records.MergeRepo(tx, seen)
			if err != nil {
				return err
			}
			anyReturned = anyReturned || repo.Left
		}
		return nil
	})
	if err != nil || !anyReturned {
		return err
	}
	return p.cfg.Intake.FollowRepoSettings()
}
