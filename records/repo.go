package records

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Repo is a repository that pager has heard of.
type Repo struct {
	item.Repo
	// Names are those it has had, in lower case. Settings that name any of them
	// mean it, so a rename or a transfer changes nothing.
	Names      []string  `json:"names"`
	Left       bool      `json:"left,omitempty"` // its items were settled when the settings stopped naming it
	MutedUntil time.Time `json:"muted_until,omitzero"`
	// Delivered is when a webhook about it last arrived, to the hour. It is zero
	// if its hook has since been found broken.
	Delivered time.Time `json:"delivered,omitzero"`
	// HooksListed is when GitHub was last asked for its hooks, and HooksRefusal
	// the answer if that was a refusal.
	HooksListed  time.Time        `json:"hooks_listed,omitzero"`
	HooksRefusal item.CallFailure `json:"hooks_refusal,omitzero"`
}

// Watched reports whether the settings want to hear of the repository.
func (r Repo) Watched(policy item.Policy) bool { return item.Matches(policy.Repos, r.Names...) }

var (
	repos     = store.NewTable[Repo]("repos")
	repoNames = store.NewTable[int64]("repo names")
)

// Repo returns a repository, which is zero if pager has not heard of it.
func (r *Records) Repo(tx *store.Tx, id int64) (Repo, error) {
	return Lookup(r, tx, repos, store.IntKey(id))
}

// RepoNamed returns the repository that last had a name, in any letter case.
func (r *Records) RepoNamed(tx *store.Tx, name string) (Repo, error) {
	id, err := Lookup(r, tx, repoNames, strings.ToLower(name))
	if err != nil {
		return Repo{}, err
	}
	return r.Repo(tx, id)
}

// Repos returns up to limit repositories.
func (r *Records) Repos(limit int) ([]Repo, error) {
	return Read(r, func(tx *store.Tx) ([]Repo, error) { return values(r, repos.Range(tx, store.Span{}), limit) })
}

// MergeRepo takes in a sighting of a repository, with other names by which GitHub
// knows it, and returns all that is known of it. If its name or privacy has
// changed, its items change in the same write.
func (r *Records) MergeRepo(tx *store.Tx, seen item.Repo, aliases ...string) (Repo, error) {
	repo, err := r.Repo(tx, seen.ID)
	if err != nil {
		return repo, err
	}
	before, names := repo.Repo, len(repo.Names)
	repo.Repo = repo.Merge(seen)
	for _, name := range append(aliases, seen.Name) {
		name = strings.ToLower(name)
		if name != "" && !slices.Contains(repo.Names, name) {
			repo.Names = append(repo.Names, name)
		}
	}
	if repo.Repo == before && len(repo.Names) == names {
		return repo, nil
	}
	if err := repos.Put(tx, store.IntKey(repo.ID), repo); err != nil {
		return repo, err
	}
	renamed := repo.Name != before.Name
	if renamed || len(repo.Names) > names {
		if err := r.indexNames(tx, repo); err != nil {
			return repo, err
		}
	}
	if before.ID != 0 && (renamed || repo.Private != before.Private) {
		return repo, r.UpdateItemsOf(tx, repo.Repo)
	}
	return repo, nil
}

// indexNames points the repository's names at it, but for an old one that is the
// present name of another.
func (r *Records) indexNames(tx *store.Tx, repo Repo) error {
	for _, name := range repo.Names {
		holder, err := r.RepoNamed(tx, name)
		if err != nil {
			return err
		}
		if strings.EqualFold(holder.Name, name) && !strings.EqualFold(repo.Name, name) {
			continue
		}
		if err := repoNames.Put(tx, name, repo.ID); err != nil {
			return err
		}
	}
	return nil
}

// ChangeRepo stores what change makes of a repository that pager has heard of.
func (r *Records) ChangeRepo(tx *store.Tx, id int64, change func(*Repo)) error {
	repo, err := r.Repo(tx, id)
	if err != nil || repo.ID == 0 {
		return err
	}
	change(&repo)
	return repos.Put(tx, store.IntKey(id), repo)
}

// CurrentRepo returns a repository with its newest known name and privacy.
func (r *Records) CurrentRepo(repo item.Repo) (item.Repo, error) {
	known, err := Read(r, func(tx *store.Tx) (Repo, error) { return r.Repo(tx, repo.ID) })
	return repo.Merge(known.Repo), err
}
