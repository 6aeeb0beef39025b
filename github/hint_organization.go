package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// organizationPages bounds an organisation's listing. The newest entries come first.
const organizationPages = 5

// organizationSource returns a source for a feed that GraphQL lacks, but that REST lists
// for a whole organisation. Only an App, an owner or a security manager may read such
// a listing, and a user's account has none. So a refusal is no error.
func organizationSource(feed, listing string) HintSource {
	return HintSource{Name: feed, perOwner: true, ask: func(ctx context.Context, c *Client, repos []item.Repo) ([]Hint, error) {
		from := atRoot("orgs/%s/%s&sort=created&direction=desc&per_page=100", url.PathEscape(OwnerOf(repos[0])), listing)
		newest, err := c.newestByRepo(ctx, from)
		if err != nil {
			return nil, ignoreDenied(err)
		}
		var hints []Hint
		for _, repo := range repos {
			created, isListed := newest[repo.URL]
			hints = append(hints, Hint{RepoID: repo.ID, Feed: feed, Updated: created, Waiting: isListed})
		}
		return hints, nil
	}}
}

// newestByRepo returns when each repository's newest entry was created, by the repository's URL.
// A vulnerability report does not name its repository in any other way.
func (c *Client) newestByRepo(ctx context.Context, listing endpoint) (map[string]time.Time, error) {
	newest := map[string]time.Time{}
	from := listing
	for range organizationPages {
		var page []struct {
			URL     string    `json:"html_url"`
			Created timestamp `json:"created_at"`
		}
		res, err := c.do(ctx, from.request(http.MethodGet), &page)
		if err != nil {
			return nil, err
		}
		for _, entry := range page {
			if end := strings.LastIndex(entry.URL, "/security/"); end >= 0 {
				repoURL := entry.URL[:end]
				newest[repoURL] = later(newest[repoURL], entry.Created.Time)
			}
		}
		query := nextPageQuery(res)
		if query == "" {
			break
		}
		from = listing.withQuery(query)
	}
	return newest, nil
}
