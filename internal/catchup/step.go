package catchup

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/records"
	"github.com/pager/pager/schedule"
)

// RedeliveriesStep returns the step that finds the hooks, and hands the webhooks
// that they failed to deliver to the engine. Its items are:
//
//	hook/ID     look through a hook's attempts
//	setting/N   find the repository that github.repos names in Nth place
//	repos       find the repositories that it does not name one by one
//	repo/ID     list a repository's hooks
//	app         find the App's hook
//
// While polling is on, it is [Catchup.Poll] that searches for repositories.
func (c *Catchup) RedeliveriesStep() schedule.Step {
	return schedule.Step{Name: "redeliveries", Due: c.due, Do: c.do}
}

func (c *Catchup) due(now time.Time) (ids []string, err error) {
	hooks, err := c.Records.Hooks()
	if err != nil {
		return nil, err
	}
	for _, h := range hooks {
		ids = append(ids, fmt.Sprint("hook/", h.ID))
	}
	if !c.polls() {
		ids = append(ids, c.dueSearches(now)...)
	}
	if c.GitHub.IsApp() && c.Webhooks && c.isDue(appHook, lookAgain, now) {
		ids = append(ids, appHook)
	}
	if !c.listsHooks() {
		return ids, nil
	}
	repos, err := c.Records.Repos(records.All)
	policy := c.Policy()
	for _, r := range repos {
		if r.Watched(policy) && (r.HooksListed.Before(c.started) || now.Sub(r.HooksListed) >= lookAgain) {
			ids = append(ids, fmt.Sprint("repo/", r.ID))
		}
	}
	return ids, err
}

func (c *Catchup) do(ctx context.Context, id string) (err error) {
	what, number, _ := strings.Cut(id, "/")
	switch n, _ := strconv.ParseInt(number, 10, 64); what {
	case "hook":
		err = c.checkHook(ctx, n)
	case "setting":
		err = c.findNamed(ctx, id, int(n))
	case appHook:
		err = c.findAppHook(ctx, id)
	case otherRepos:
		err = c.findOthers(ctx, id)
	case "repo":
		err = c.listHooks(ctx, n)
	}
	if _, limited := github.RetryAt(err); limited {
		return schedule.ErrNotNow
	}
	return err
}
