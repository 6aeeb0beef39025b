package github

import (
	"context"
	"net/http"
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

// readAt returns the repository, stamped as read from the API at the given time.
func (r repository) readAt(at time.Time) item.Repo {
	repo := r.repo()
	repo.Seq = item.SeqRead(at)
	return repo
}

// Repos reads one page of repositories. Pages count from 1, and next is 0 after the last.
//
// For a token it lists those that its user works on, or with ownedOnly those that the user
// owns, without forks and archived ones. For an App it returns all that it is installed on
// as one page, with forks, however many calls that takes.
func (c *Client) Repos(ctx context.Context, ownedOnly bool, page int) (repos []item.Repo, next int, err error) {
	if c.IsApp() {
		repos, err = c.installedRepos(ctx)
		return repos, 0, err
	}
	affiliation := "owner,collaborator,organization_member"
	if ownedOnly {
		affiliation = "owner"
	}
	var all []repository
	at := time.Now()
	listing := atRoot("user/repos?per_page=100&page=%d&affiliation=%s", page, affiliation)
	res, err := c.do(ctx, listing.request(http.MethodGet), &all)
	if err != nil {
		return nil, 0, err
	}
	for _, r := range all {
		c.nodeIDs.remember(r)
		if !r.Fork && !r.Archived {
			repos = append(repos, r.readAt(at))
		}
	}
	return repos, res.NextPage, nil
}

// FindRepos reads the repositories that one entry of github.repos stands for. The
// empty entry stands for those that are watched by default.
func (c *Client) FindRepos(ctx context.Context, entry string) (found []item.Repo, err error) {
	if entry != "" && !strings.Contains(entry, "*") {
		repo, err := c.Repo(ctx, entry)
		if err != nil {
			return nil, err
		}
		return []item.Repo{repo}, nil
	}
	byDefault := entry == ""
	for page := 1; page != 0 && page <= maxPages; {
		repos, next, err := c.Repos(ctx, byDefault, page)
		if err != nil {
			return nil, err
		}
		for _, repo := range repos {
			if byDefault || item.Glob(entry, repo.Name) {
				found = append(found, repo)
			}
		}
		page = next
	}
	return found, nil
}
