package records

import (
	"errors"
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
	HooksListed  time.Time `json:"hooks_listed,omitzero"`
	HooksRefusal string    `json:"hooks_refusal,omitempty"`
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

// SeeRepo takes in a sighting of a repository, with other names by which GitHub
// knows it, and returns all that is known of it.
func (r *Records) SeeRepo(tx *store.Tx, seen item.Repo, aliases ...string) (Repo, error) {
	repo, err := r.Repo(tx, seen.ID)
	if err != nil {
		return repo, err
	}
	before, names := repo.Repo, len(repo.Names)
	repo.Repo = repo.Merge(seen)
	for _, name := range append(aliases, seen.Name) {
		if name = strings.ToLower(name); name != "" && !slices.Contains(repo.Names, name) {
			repo.Names = append(repo.Names, name)
			err = errors.Join(err, repoNames.Put(tx, name, repo.ID))
		}
	}
	if repo.Repo == before && len(repo.Names) == names {
		return repo, nil
	}
	return repo, errors.Join(err, repos.Put(tx, store.IntKey(repo.ID), repo))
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

// Current returns a repository under its newest known name, which calls to
// GitHub must use: an old one may since have been given to another.
func (r *Records) Current(repo item.Repo) (item.Repo, error) {
	known, err := Read(r, func(tx *store.Tx) (Repo, error) { return r.Repo(tx, repo.ID) })
	return repo.Merge(known.Repo), err
}
