package records

import (
	"slices"
	"strings"

	"github.com/pager/pager/records/store"
)

// ReposCalled returns the repositories, of any owner, that have or had a name
// such as "shop". It reads all repositories.
func (r *Records) ReposCalled(tx *store.Tx, name string) ([]Repo, error) {
	all, err := values(r, repos.Range(tx, store.Span{}), All)
	suffix := "/" + strings.ToLower(name)
	return slices.DeleteFunc(all, func(repo Repo) bool {
		return !slices.ContainsFunc(repo.Names, func(full string) bool { return strings.HasSuffix(full, suffix) })
	}), err
}
