package catchup

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pager/pager/github"
	"github.com/pager/pager/records"
)

// Status is what is known of the way from GitHub to pager.
type Status struct {
	Broken    map[string]string // what happens to each broken hook's deliveries, by its owner
	Notes     []string          // what the credential may not do, and what is not being polled
	Watching  bool              // some repository is polled, or has sent a webhook
	Searching bool              // the first search for repositories to poll has not ended

	// Unreadable leaves out the repositories that are known to be deleted.
	Unreadable []records.Unreadable
}

// Status makes no call.
func (c *Catchup) Status() (Status, error) {
	s := Status{Broken: map[string]string{}}
	hooks, err := c.Records.Hooks()
	if err != nil {
		return s, err
	}
	repos, err := c.Records.Repos(records.All)
	if err != nil {
		return s, err
	}
	unreadable, err := records.Read(c.Records, c.Records.AllUnreadable)
	if err != nil {
		return s, err
	}
	deleted := map[int64]bool{}
	for _, u := range unreadable {
		deleted[u.ID] = u.Deleted
		if !u.Deleted {
			s.Unreadable = append(s.Unreadable, u)
		}
	}
	var blind []string // where missed webhooks cannot be found, and why
	policy, names := c.Policy(), map[int64]string{}
	for _, r := range repos {
		names[r.ID] = r.Name
		if r.Watched(policy) && !deleted[r.ID] && c.hears(r) {
			s.Watching = true
		}
		if r.HooksRefusal != "" {
			blind = append(blind, r.Name+": "+r.HooksRefusal)
		}
	}
	for _, h := range hooks {
		owner := github.NamedHook{Hook: github.Hook{ID: h.ID, Org: h.Org}, RepoName: names[h.Repo]}.Owner()
		if c.Webhooks && h.Repo == 0 {
			s.Watching = true
		}
		if h.Broken != "" {
			s.Broken[owner] = h.Broken
		}
		if h.Refusal != "" {
			blind = append(blind, owner+": "+h.Refusal)
		}
	}
	if len(blind) > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("missed webhooks cannot be recovered where the token may not list deliveries (%s); "+
			"give it the Webhooks permission (repository_hooks or organization_hooks), "+
			"or the admin:repo_hook or admin:org_hook scope", blind[len(blind)-1]))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(c.searches)) {
		if problem := c.searches[id].problem; problem != "" {
			s.Notes = append(s.Notes, problem)
		}
	}
	s.Searching = c.polls() && len(c.searches) == 0
	s.Notes = append(s.Notes, gapNotes(c.unpolled)...)
	return s, nil
}

// hears reports whether news of a repository has a way to arrive.
func (c *Catchup) hears(r records.Repo) bool {
	delivers := c.Webhooks && !r.Delivered.IsZero()
	return c.polls() || delivers
}
