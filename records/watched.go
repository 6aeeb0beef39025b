package records

import (
	"slices"

	"github.com/pager/pager/item"
)

// WatchedRepos returns the repositories that the settings want to hear of.
func (r *Records) WatchedRepos(policy item.Policy) ([]Repo, error) {
	all, err := r.Repos(All)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(repo Repo) bool { return !repo.Watched(policy) }), nil
}

// ExistingWatchedRepos is [Records.WatchedRepos] without those that are known to be deleted.
func (r *Records) ExistingWatchedRepos(policy item.Policy) ([]Repo, error) {
	watched, err := r.WatchedRepos(policy)
	if err != nil {
		return nil, err
	}
	lost, err := Read(r, r.AllUnreadable)
	if err != nil {
		return nil, err
	}
	deleted := map[int64]bool{}
	for _, u := range lost {
		deleted[u.ID] = u.Deleted
	}
	return slices.DeleteFunc(watched, func(repo Repo) bool { return deleted[repo.ID] }), nil
}

// ForeignRepos returns the repositories for which [Repo.IsForeign] is true.
func (r *Records) ForeignRepos(policy item.Policy) ([]Repo, error) {
	all, err := r.Repos(All)
	return slices.DeleteFunc(all, func(repo Repo) bool { return !repo.IsForeign(policy) }), err
}
