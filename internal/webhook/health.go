package webhook

import (
	"fmt"
	"slices"

	"github.com/pager/pager/github"
	"github.com/pager/pager/records"
)

// Health is what is known about the delivery of webhooks.
type Health struct {
	// Arriving is set if webhooks have come from a watched repository, or pager knows
	// of an organisation's or the App's hook.
	Arriving bool
	// Broken says what happens to the deliveries of each broken hook, by the hook's owner.
	Broken map[string]records.FailedDelivery
	// Notes say what the credential may not do.
	Notes []string
}

// Health reads the records, and makes no call to GitHub.
func (r *Receiver) Health() (Health, error) {
	hooks, err := r.cfg.Records.Hooks()
	if err != nil {
		return Health{}, err
	}
	repos, err := r.cfg.Records.Repos(records.All)
	if err != nil {
		return Health{}, err
	}
	arriving, err := r.areArriving(hooks)
	if err != nil {
		return Health{}, err
	}
	health := Health{Arriving: arriving, Broken: map[string]records.FailedDelivery{}}

	var refusal string // one example of where hooks or their attempts cannot be listed
	repoNames := map[int64]string{}
	for _, repo := range repos {
		repoNames[repo.ID] = repo.Name
		if !repo.HooksRefusal.IsZero() {
			refusal = repo.Name + ": " + github.Describe(repo.HooksRefusal)
		}
	}
	for _, hook := range hooks {
		owner := github.NamedHook{Hook: github.Hook{ID: hook.ID, Org: hook.Org}, RepoName: repoNames[hook.Repo]}.Owner()
		if hook.Broken != nil {
			health.Broken[owner] = *hook.Broken
		}
		if !hook.Refusal.IsZero() {
			refusal = owner + ": " + github.Describe(hook.Refusal)
		}
	}
	if refusal != "" {
		health.Notes = append(health.Notes,
			"missed webhooks cannot be recovered where the token may not list deliveries ("+refusal+"); "+
				"give it the Webhooks permission (repository_hooks or organization_hooks), "+
				"or the admin:repo_hook or admin:org_hook scope")
	}
	if refusal := r.lastAppHookLookup().refusal; refusal != nil {
		health.Notes = append(health.Notes, fmt.Sprintf("the token cannot see the App's webhook (%v)", refusal))
	}
	return health, nil
}

func (r *Receiver) areArriving(hooks []records.Hook) (bool, error) {
	if !r.cfg.Enabled {
		return false, nil
	}
	if slices.ContainsFunc(hooks, func(hook records.Hook) bool { return hook.Repo == 0 }) {
		return true, nil
	}
	watched, err := r.cfg.Records.ExistingWatchedRepos(r.cfg.Policy())
	return slices.ContainsFunc(watched, func(repo records.Repo) bool { return !repo.Delivered.IsZero() }), err
}
