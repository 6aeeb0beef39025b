package fakehub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// link adds to the Link header this request with one parameter changed.
func (c *call) link(rel, parameter string, value any) {
	query := c.URL.Query()
	query.Set(parameter, toString(value))
	link := fmt.Sprintf("<%s%s?%s>; rel=%q", c.origin(), c.URL.EscapedPath(), query.Encode(), rel)
	c.header.Set("Link", strings.TrimPrefix(c.header.Get("Link")+", "+link, ", "))
}

func (c *call) perPage() int {
	n, _ := strconv.Atoi(c.query("per_page"))
	return ifElse(n < 1, 30, min(n, 100))
}

// paginate cuts out the numbered page that was asked for, and links to the others.
func paginate[T any](c *call, items []T) []T {
	size := c.perPage()
	last := max((len(items)+size-1)/size, 1)
	n, _ := strconv.Atoi(c.query("page"))
	n = min(max(n, 1), last+1)
	if n > 1 {
		c.link("prev", "page", n-1)
		c.link("first", "page", 1)
	}
	if n < last {
		c.link("next", "page", n+1)
		c.link("last", "page", last)
	}
	return items[min((n-1)*size, len(items)):min(n*size, len(items))]
}

// recorded is any type that embeds a record.
type recorded interface{ base() *record }

// cursorPage answers with the page that starts at the cursor in a parameter,
// and links to the next. A new item does not shift the pages.
func cursorPage[T recorded](c *call, parameter string, items []T, render func(T) object) reply {
	cursor := func(item T) string { return "v1_" + strconv.FormatInt(item.base().id, 36) }
	if from := c.query(parameter); from != "" {
		if !strings.HasPrefix(from, "v1_") {
			return refuse(http.StatusBadRequest, "Invalid cursor")
		}
		start := slices.IndexFunc(items, func(item T) bool { return cursor(item) == from })
		items = items[ifElse(start < 0, len(items), start):]
	}
	if size := c.perPage(); len(items) > size {
		c.link("next", parameter, cursor(items[size]))
		items = items[:size]
	}
	return ok(mapSlice(items, render))
}

// sorted orders a copy of items by the query's sort and direction.
func sorted[T recorded](c *call, items []T, defaultDirection string) []T {
	return sortedBy(items, c.query("sort"), cmp.Or(c.query("direction"), defaultDirection) == "asc")
}

// sortedBy orders a copy of items by "updated", or else by creation.
func sortedBy[T recorded](items []T, field string, ascending bool) []T {
	sign := ifElse(ascending, 1, -1)
	return slices.SortedFunc(slices.Values(items), func(a, b T) int { return sign * a.base().compare(b.base(), field) })
}

// pageSince answers with a page of the items updated at or after "since".
func pageSince[T recorded](c *call, items []T, render func(T) object) reply {
	since, err := time.Parse(time.RFC3339, c.query("since"))
	if err != nil && c.query("since") != "" {
		return invalid("The since parameter needs to be in ISO 8601 format: YYYY-MM-DDTHH:MM:SSZ.")
	}
	return ok(mapSlice(paginate(c, filter(items, func(item T) bool { return !item.base().updated.Before(since) })), render))
}
