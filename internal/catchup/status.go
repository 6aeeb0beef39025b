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
	Broken   map[string]string // what happens to each broken hook's deliveries, by its owner
	Notes    []string          // what the credential may not do
	Watching bool              // some repository that is watched is known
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
	var blind []string // where missed webhooks cannot be found, and why
	policy, names := c.Policy(), map[int64]string{}
	for _, r := range repos {
		names[r.ID] = r.Name
		if s.Watching = s.Watching || r.Watched(policy); r.HooksRefusal != "" {
			blind = append(blind, r.Name+": "+r.HooksRefusal)
		}
	}
	for _, h := range hooks {
		owner := github.HookAt{Hook: github.Hook{Org: h.Org}, RepoName: names[h.Repo]}.Owner()
		if s.Watching = s.Watching || h.Org != ""; h.Broken != "" {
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
	for _, id := range slices.Sorted(maps.Keys(c.looked)) {
		if problem := c.looked[id].problem; problem != "" {
			s.Notes = append(s.Notes, problem)
		}
	}
	return s, nil
}
