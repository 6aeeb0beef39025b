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
	// Names are all that it has had, in lower case. Settings that use any of them still
	// apply to it after a rename or a transfer.
	Names []string `json:"names"`
	// Left is set once its items have been settled because the settings no longer name it.
	Left       bool      `json:"left,omitempty"`
	MutedUntil time.Time `json:"muted_until,omitzero"`
	// NoRole is set if the token's owner had no role in it when its name was last looked up.
	NoRole bool `json:"no_role,omitempty"`
	// Delivered is when a webhook about it last arrived, to the hour. It is zero
	// if its hook has since been found broken.
	Delivered time.Time `json:"delivered,omitzero"`
	// HooksListed is when GitHub was last asked for its hooks, and HooksRefusal
	// the answer if that was a refusal.
	HooksListed  time.Time        `json:"hooks_listed,omitzero"`
	HooksRefusal item.CallFailure `json:"hooks_refusal,omitzero"`
	// UnknownTeams are the last few teams that were asked for in it while pager did not know
	// who is in them, as lower-case org/slug. "pager doctor" names them.
	UnknownTeams []string `json:"unknown_teams,omitempty"`
}

// Watched reports whether pager is to hear of all that happens in the repository.
func (r Repo) Watched(policy item.Policy) bool {
	return item.Matches(policy.Repos, r.Names...) && !r.IsForeign(policy)
}

// IsForeign reports whether the settings name the repository though it is other people's.
// One that sends webhooks is not, since only its admin can have added the hook.
func (r Repo) IsForeign(policy item.Policy) bool {
	isItsName := func(entry string) bool { return slices.Contains(r.Names, strings.ToLower(entry)) }
	return r.NoRole && r.Delivered.IsZero() && slices.ContainsFunc(policy.Repos, isItsName)
}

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

// MergeRepo stores what a message says of a repository, with other names by which GitHub
// knows it, and returns all that is known of it. If its name or privacy has changed, its
// items change in the same write.
func (r *Records) MergeRepo(tx *store.Tx, seen item.Repo, aliases ...string) (Repo, error) {
	before, err := r.Repo(tx, seen.ID)
	if err != nil {
		return Repo{}, err
	}
	repo := before
	repo.Repo = before.Merge(seen)
	for _, name := range append(aliases, seen.Name) {
		name = strings.ToLower(name)
		if name != "" && !slices.Contains(repo.Names, name) {
			repo.Names = append(repo.Names, name)
		}
	}
	hasNewNames := len(repo.Names) > len(before.Names)
	if repo.Repo == before.Repo && !hasNewNames {
		return repo, nil
	}
	if err := repos.Put(tx, store.IntKey(repo.ID), repo); err != nil {
		return repo, err
	}
	renamed := repo.Name != before.Name
	if renamed || hasNewNames {
		if err := r.indexNames(tx, repo); err != nil {
			return repo, err
		}
	}
	privacyChanged := repo.Private != before.Private
	if before.ID != 0 && (renamed || privacyChanged) {
		return repo, r.UpdateItemsOf(tx, repo.Repo)
	}
	return repo, nil
}

// indexNames points the repository's names at it. It skips an old name that another
// repository has now.
func (r *Records) indexNames(tx *store.Tx, repo Repo) error {
	for _, name := range repo.Names {
		holder, err := r.RepoNamed(tx, name)
		if err != nil {
			return err
		}
		isOld := !strings.EqualFold(repo.Name, name)
		if isOld && strings.EqualFold(holder.Name, name) {
			continue
		}
		if err := repoNames.Put(tx, name, repo.ID); err != nil {
			return err
		}
	}
	return nil
}

// ChangeRepo changes a repository and stores it. It does nothing if pager has not heard of it.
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

// ReposCalled returns the repositories, of any owner, that have or had a name
// such as "shop". It reads all repositories.
func (r *Records) ReposCalled(tx *store.Tx, name string) ([]Repo, error) {
	all, err := values(r, repos.Range(tx, store.Span{}), All)
	suffix := "/" + strings.ToLower(name)
	return slices.DeleteFunc(all, func(repo Repo) bool {
		return !slices.ContainsFunc(repo.Names, func(full string) bool { return strings.HasSuffix(full, suffix) })
	}), err
}
