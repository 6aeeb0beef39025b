package github

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"slices"
)

const (
	// perPage is the most entries that GitHub puts on a page.
	perPage = 100
	// maxPages bounds every listing.
	maxPages = 30
)

// page returns the endpoint of a listing's nth page, counted from 1.
func (e endpoint) page(n int) endpoint {
	return e.withQuery(fmt.Sprintf("per_page=%d&page=%d", perPage, n))
}

// pages reads a listing page by page. An error ends it.
func pages[P any](ctx context.Context, c *Client, listing endpoint) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		for n := 1; n <= maxPages; n++ {
			var page P
			res, err := c.do(ctx, listing.page(n).request(http.MethodGet), &page)
			if !yield(page, err) || err != nil || res.NextPage == 0 {
				return
			}
		}
	}
}

// list reads a whole listing whose pages are arrays.
func list[T any](ctx context.Context, c *Client, listing endpoint) (all []T, err error) {
	for page, err := range pages[[]T](ctx, c, listing) {
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
	}
	return all, nil
}

// pagesFromEnd reads a listing from its last page to its first. An error ends it.
// The first page is always fetched, since only its links tell which is the last.
func pagesFromEnd[T any](ctx context.Context, c *Client, listing endpoint) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		var first []T
		res, err := c.do(ctx, listing.page(1).request(http.MethodGet), &first)
		if err != nil {
			yield(nil, err)
			return
		}
		for n := res.LastPage; n > max(1, res.LastPage-maxPages); n-- {
			page, err := get[[]T](ctx, c, listing.page(n))
			if !yield(page, err) || err != nil {
				return
			}
		}
		yield(first, nil)
	}
}

// listTail reads the last two pages of a listing whose oldest entries come first. That
// gives at least the newest hundred entries, in GitHub's order. It makes three calls at
// most, and one if the listing has one page.
func listTail[T any](ctx context.Context, c *Client, listing endpoint) (entries []T, err error) {
	read := 0
	for page, err := range pagesFromEnd[T](ctx, c, listing) {
		if err != nil {
			return nil, err
		}
		entries = slices.Concat(page, entries)
		read++
		if read == 2 { // the last page may hold a single entry
			break
		}
	}
	return entries, nil
}
