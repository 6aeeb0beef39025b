package github

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// Repo reads a repository by its name, or by one that it once had.
func (c *Client) Repo(ctx context.Context, name string) (item.Repo, error) {
	at := time.Now()
	r, err := get[repository](ctx, c, inRepo(item.Repo{Name: name}, ""))
	return r.readAt(at), err
}

// CurrentRepo reads the repository that has repo's id, whatever its name is now.
func (c *Client) CurrentRepo(ctx context.Context, repo item.Repo) (item.Repo, error) {
	at := time.Now()
	r, err := get[repository](ctx, c, inRepo(repo, ""))
	if err != nil {
		return item.Repo{}, err
	}
	return r.readAt(at), nil
}

func (r repository) readAt(at time.Time) item.Repo {
	repo := r.repo()
	repo.Seq = item.SeqRead(at)
	return repo
}

// Repos reads one page, counted from 1, of the repositories that the
// credential's user owns, or else of all that they work on. Forks and archives
// are left out. The page after the last is zero. An App's repositories, forks
// included, come as one page, however many calls that takes.
func (c *Client) Repos(ctx context.Context, ownedOnly bool, page int) (repos []item.Repo, next int, err error) {
	if c.app != nil {
		repos, err = c.installedRepos(ctx)
		return repos, 0, err
	}
	affiliation := "owner,collaborator,organization_member"
	if ownedOnly {
		affiliation = "owner"
	}
	var all []repository
	at := time.Now()
	res, err := c.call(ctx, http.MethodGet, atRoot("user/repos?per_page=100&page=%d&affiliation=%s", page, affiliation), nil, &all)
	if err != nil {
		return nil, 0, err
	}
	for _, r := range all {
		if !r.Fork && !r.Archived {
			repos = append(repos, r.readAt(at))
		}
	}
	return repos, res.NextPage, nil
}

// Find reads the repositories that one entry of github.repos stands for. The
// empty entry stands for those that are watched by default.
func (c *Client) Find(ctx context.Context, entry string) (found []item.Repo, err error) {
	if entry != "" && !strings.Contains(entry, "*") {
		repo, err := c.Repo(ctx, entry)
		if err != nil {
			return nil, err
		}
		return []item.Repo{repo}, nil
	}
	for page := 1; page != 0 && page <= maxPages; {
		var repos []item.Repo
		if repos, page, err = c.Repos(ctx, entry == "", page); err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(repos, func(r item.Repo) bool { return entry != "" && !item.Glob(entry, r.Name) })...)
	}
	return found, nil
}
