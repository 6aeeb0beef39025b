package github

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// scan reads a listing whose newest entries come first. It passes each page to visit,
// which reports whether it wants the next. scan returns the cursor that follows this
// poll, or errUnchanged if the first page still has the ETag.
func scan[Page any](ctx context.Context, p *poller, listing endpoint, etag string, visit func(Page) (more bool)) (Cursor, error) {
	var next Cursor
	r := listing.ifChanged(etag)
	for n := range maxPages {
		var page Page
		res, err := p.client.do(ctx, r, &page)
		if err != nil {
			return next, err
		}
		if err := p.confirmRepoOnce(ctx); err != nil {
			return next, err
		}
		if n == 0 {
			next = p.cursor.after(answeredAt(res), res.Header.Get("ETag"))
		}
		more := visit(page)
		query := nextPageQuery(res)
		if !more || query == "" {
			break
		}
		r = listing.withQuery(query).request(http.MethodGet)
	}
	return next, nil
}

// nextPageQuery returns the query for the page after a response, or "" after the last.
// Some listings go by page number, and others by cursor.
func nextPageQuery(res *gogithub.Response) string {
	query := url.Values{}
	if res.NextPage != 0 {
		query.Set("page", strconv.Itoa(res.NextPage))
	}
	if res.After != "" {
		query.Set("after", res.After)
	}
	return query.Encode()
}

// listUpdated returns the entries that were updated since the last poll. The listing
// must have the most recently updated first.
func listUpdated[T any](ctx context.Context, p *poller, listing endpoint, updatedAt func(T) time.Time) ([]T, Cursor, error) {
	var updated []T
	next, err := scan(ctx, p, listing, p.cursor.ETag, func(page []T) (more bool) {
		for _, entry := range page {
			more = !updatedAt(entry).Before(p.cursor.Since)
			if more {
				updated = append(updated, entry)
			}
		}
		return more
	})
	return updated, next, err
}
