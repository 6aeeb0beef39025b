package web

import (
	"net/http"
	"net/url"
	"strings"
)

const pageSize = 50

// nextPage returns the relative URL of the same list from a cursor on. Without a
// cursor it returns "".
func nextPage(r *http.Request, cursor string) string {
	if cursor == "" {
		return ""
	}
	query := r.URL.Query()
	query.Set("after", cursor)
	return (&url.URL{Path: strings.TrimPrefix(r.URL.Path, "/"), RawQuery: query.Encode()}).String()
}
