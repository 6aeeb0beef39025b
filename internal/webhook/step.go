package webhook

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/schedule"
)

// RedeliveriesStep returns the schedule's step that finds the hooks, and starts a run for
// each webhook that they failed to deliver. The ids of its items are:
//
//	hook/ID  check a hook's attempts
//	repo/ID  find a repository's hooks
//	app      find the App's hook
//
// While polling is off it also runs the [RepoFinder]'s searches, under their own ids.
func (r *Receiver) RedeliveriesStep() schedule.Step {
	return schedule.Step{Name: "redeliveries", Due: r.dueItems, Do: r.doItem}
}

func (r *Receiver) dueItems(now time.Time) ([]string, error) {
	hooks, err := r.cfg.Records.Hooks()
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, hook := range hooks {
		ids = append(ids, fmt.Sprint("hook/", hook.ID))
	}
	ids = append(ids, r.cfg.Repos.ScheduledSearches(now)...)
	if r.cfg.Enabled && r.cfg.GitHub.IsApp() && r.lastAppHookLookup().isDue(now) {
		ids = append(ids, "app")
	}
	if r.cfg.RepoHookURL == "" {
		return ids, nil
	}
	repos, err := r.cfg.Records.WatchedRepos(r.cfg.Policy())
	for _, repo := range repos {
		if repo.HooksListed.Before(r.started) || now.Sub(repo.HooksListed) >= findHooksEvery {
			ids = append(ids, fmt.Sprint("repo/", repo.ID))
		}
	}
	return ids, err
}

func (r *Receiver) doItem(ctx context.Context, id string) error {
	kind, digits, _ := strings.Cut(id, "/")
	number, _ := strconv.ParseInt(digits, 10, 64) // 0 for an id without a number
	var err error
	switch kind {
	case "hook":
		err = r.checkHook(ctx, number)
	case "repo":
		err = r.findRepoHooks(ctx, number)
	case "app":
		err = r.findAppHook(ctx)
	default:
		err = r.cfg.Repos.Search(ctx, id)
	}
	if _, limited := github.RetryAt(err); limited {
		return schedule.ErrNotNow
	}
	return err
}
