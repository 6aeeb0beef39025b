package catchup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

// How often things are searched for, besides at each start. A hook that delivers
// is learned at once.
const (
	lookAgain = 6 * time.Hour // hooks, and the repositories that the settings name
	listAgain = time.Hour     // the other repositories, which may be new
)

// The searches that have no number.
const (
	otherRepos = "repos"
	appHook    = "app"
)

// A search is how far the search for some repositories, or for the App's hook, has come.
type search struct {
	at      time.Time // when it last ended
	page    int       // where it goes on, if it has not
	problem string
}

func isPattern(name string) bool { return strings.Contains(name, "*") }

func (c *Catchup) polls() bool { return c.Every > 0 }

// listsHooks reports whether repositories' lists of hooks can tell which is this pager's.
func (c *Catchup) listsHooks() bool { return c.HookURL != "" && !c.GitHub.IsApp() }

// isDue does not keep someone who has mended a token's access waiting for hours.
func (c *Catchup) isDue(id string, every time.Duration, now time.Time) bool {
	last := c.search(id)
	if last.problem != "" {
		every = refusedWait
	}
	return now.Sub(last.at) >= every
}

// dueSearches returns the searches for repositories whose time has come.
func (c *Catchup) dueSearches(now time.Time) (ids []string) {
	names := c.Policy().Repos
	for i, name := range names {
		if id := fmt.Sprint("setting/", i+1); !isPattern(name) && c.isDue(id, c.namePeriod(name), now) {
			ids = append(ids, id)
		}
	}
	unnamed := len(names) == 0 || slices.ContainsFunc(names, isPattern)
	if unnamed && (c.polls() || c.listsHooks()) && c.isDue(otherRepos, listAgain, now) {
		ids = append(ids, otherRepos)
	}
	return ids
}

// namePeriod is how often a name in the settings is looked up. One that its repository
// has given up may go to a new one at any time, and the settings then mean both.
func (c *Catchup) namePeriod(name string) time.Duration {
	repo, err := records.Read(c.Records, func(tx *store.Tx) (records.Repo, error) { return c.Records.RepoNamed(tx, name) })
	if err == nil && repo.ID != 0 && !strings.EqualFold(repo.Name, name) {
		return listAgain
	}
	return lookAgain
}

func (c *Catchup) search(id string) search {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.searches[id]
}

func (c *Catchup) setSearch(id string, s search) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.searches[id] = s
}

// ended notes the end of a search. That GitHub refused it is no failure of the run.
func (c *Catchup) ended(id, what string, err error) error {
	switch {
	case err == nil:
		c.setSearch(id, search{at: time.Now()})
	case isHidden(err):
		c.setSearch(id, search{at: time.Now(), problem: fmt.Sprintf("the token cannot see %s (%v)", what, err)})
	default:
		return err
	}
	return nil
}

func isHidden(err error) bool {
	return github.HasStatus(err, http.StatusForbidden, http.StatusNotFound, http.StatusUnavailableForLegalReasons)
}

// findNamed ties a name in the settings to its repository's id, also if the
// repository has since been renamed.
func (c *Catchup) findNamed(ctx context.Context, id string, place int) error {
	name := c.Policy().Repos[place-1]
	repo, err := c.GitHub.Repo(ctx, name)
	if err == nil {
		err = c.see([]item.Repo{repo}, name)
	}
	return c.ended(id, name+", which github.repos names", err)
}

func (c *Catchup) findOthers(ctx context.Context, id string) error {
	names := c.Policy().Repos
	for page := max(c.search(id).page, 1); schedule.CallsLeft(ctx) > 0; {
		repos, next, err := c.GitHub.Repos(ctx, len(names) == 0, page)
		err = cmp.Or(c.see(slices.DeleteFunc(repos, func(r item.Repo) bool { return !item.Matches(names, r.Name) })), err)
		if page = next; err != nil || page == 0 {
			return c.ended(id, "its user's repositories", err)
		}
		c.setSearch(id, search{page: page})
	}
	return nil
}

// see stores repositories that the settings want. One that was left may have come
// back under a new name, and its items then come back with it.
func (c *Catchup) see(repos []item.Repo, aliases ...string) error {
	var back bool
	err := c.Records.Update(func(tx *store.Tx) error {
		for _, seen := range repos {
			repo, err := c.Records.MergeRepo(tx, seen, aliases...)
			if err != nil {
				return err
			}
			back = back || repo.Left
		}
		return nil
	})
	if err != nil || !back {
		return err
	}
	return c.Intake.FollowRepoSettings()
}

// listHooks finds a repository's hook to this pager even if it has never delivered.
func (c *Catchup) listHooks(ctx context.Context, id int64) error {
	repo, err := c.Records.CurrentRepo(item.Repo{ID: id})
	if err != nil {
		return err
	}
	hooks, refusal := c.GitHub.RepoHooks(ctx, repo, c.HookURL)
	if refusal != nil && !isHidden(refusal) {
		return refusal
	}
	return c.Records.Update(func(tx *store.Tx) (err error) {
		for _, hook := range hooks {
			err = errors.Join(err, c.seeHook(tx, hook, false))
		}
		return errors.Join(err, c.Records.ChangeRepo(tx, id, func(r *records.Repo) {
			if r.HooksListed, r.HooksRefusal = time.Now().UTC(), ""; refusal != nil {
				r.HooksRefusal = refusal.Error()
			}
		}))
	})
}

// findAppHook learns the App's hook even if it has never delivered.
func (c *Catchup) findAppHook(ctx context.Context, id string) error {
	address, err := c.GitHub.AppHookURL(ctx)
	if err == nil && address != "" {
		err = c.Records.Update(func(tx *store.Tx) error { return c.seeHook(tx, github.Hook{ID: github.AppHook}, false) })
	}
	return c.ended(id, "the App's webhook", err)
}
