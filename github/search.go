package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

const (
	searchPath = "search/issues"
	// searchOverlap is how far a search goes back into the time that the last one covered.
	// GitHub's search index can be minutes behind.
	searchOverlap = 10 * time.Minute
	// searchPages bounds each query. Searches have a limit of their own, of 30 a minute.
	searchPages = 4
)

// Search finds the issues and pull requests, in any repository that the token can see, that
// involve a user or ask for their review. It returns those that were updated since a time,
// and the time from which to search next. With the zero time it returns the newest open ones.
func (c *Client) Search(ctx context.Context, login string, since time.Time) (leads []Lead, next time.Time, err error) {
	c = c.pacedFor(polling)
	filter, pages := "is:open", 1
	if !since.IsZero() {
		filter = "updated:>=" + since.UTC().Format(time.RFC3339)
		pages = searchPages
	}
	// A fine-grained token may not ask for issues and pull requests at once.
	for _, query := range []string{"is:issue involves:", "is:pr involves:", "is:pr review-requested:"} {
		listing := atRoot("%s?sort=updated&order=desc&q=%s", searchPath, url.QueryEscape(query+login+" "+filter))
		for n := 1; n <= pages; n++ {
			var page struct{ Items []searchResult }
			res, err := c.do(ctx, listing.page(n).request(http.MethodGet), &page)
			if err != nil {
				return nil, since, err
			}
			if next.IsZero() {
				next = answeredAt(res).Add(-searchOverlap)
			}
			for _, result := range page.Items {
				leads = append(leads, result.lead())
			}
			if res.NextPage == 0 {
				break
			}
		}
	}
	return leads, next, nil
}

// A searchResult is an issue or a pull request that a search has found, in JSON.
type searchResult struct {
	Number  int       `json:"number"`
	Updated timestamp `json:"updated_at"`
	RepoURL string    `json:"repository_url"`
}

func (r searchResult) lead() Lead {
	_, name, _ := strings.Cut(r.RepoURL, "/repos/")
	return Lead{Repo: item.Repo{Name: name}, Number: r.Number, Updated: r.Updated.Time, Polled: true}
}
