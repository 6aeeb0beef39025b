package fakehub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	jsonType = "application/json; charset=utf-8"
	docsURL  = "https://docs.github.com/rest"
)

// call is an authenticated request in progress.
type call struct {
	*http.Request
	hub    *Hub
	token  Token
	app    *App  // on the routes that take its JWT
	repo   *Repo // on a repository's routes
	body   []byte
	header http.Header // of the answer
}

type handler func(*call) reply

type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }
func notFound() reply        { return refuse(http.StatusNotFound, "Not Found") }

func refuse(status int, message string) reply {
	return reply{status, object{"message": message, "documentation_url": docsURL, "status": toString(status)}}
}

// invalid refuses a request that does not fit the endpoint's schema.
func invalid(format string, args ...any) reply {
	return refuse(http.StatusUnprocessableEntity, "Invalid request.\n\n"+fmt.Sprintf(format, args...))
}

// validationFailed refuses a field's value for a reason of GitHub's own.
func validationFailed(resource, field, message string) reply {
	detail := object{"resource": resource, "field": field, "code": "custom", "message": message}
	return refuse(http.StatusUnprocessableEntity, "Validation Failed").with(object{"errors": []object{detail}})
}

// unprocessable is the 422 whose errors are a string, or a list of them.
func unprocessable(errors any) reply {
	return refuse(http.StatusUnprocessableEntity, "Unprocessable Entity").with(object{"errors": errors})
}

// with adds fields to a refusal.
func (r reply) with(fields object) reply { return reply{r.status, r.body.(object).with(fields)} }

func (r reply) encode() (status int, body []byte) {
	if r.body == nil {
		return r.status, nil
	}
	return r.status, encode(r.body)
}

// decodeBody passes the request's JSON to handle; no body is the zero value.
func decodeBody[In any](c *call, handle func(In) reply) reply {
	var in In
	if len(c.body) == 0 {
		return handle(in)
	}
	if !json.Valid(c.body) {
		return refuse(http.StatusBadRequest, "Problems parsing JSON")
	}
	if err := json.Unmarshal(c.body, &in); err != nil {
		return invalid("A field has the wrong type.")
	}
	return handle(in)
}

// withResource finds the thing that a path names, or answers 404.
func withResource[T any](lookUp func(*call) *T, handle func(*T, *call) reply) handler {
	return func(c *call) reply {
		if thing := lookUp(c); thing != nil {
			return handle(thing, c)
		}
		return notFound()
	}
}

// withBody adapts a method that takes the request's JSON.
func withBody[T, In any](handle func(*T, *call, In) reply) func(*T, *call) reply {
	return func(thing *T, c *call) reply {
		return decodeBody(c, func(in In) reply { return handle(thing, c, in) })
	}
}

func oneOf(value string, allowed ...string) bool { return slices.Contains(allowed, value) }

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

// matchesFilter reports whether a filter in the query is absent or one of values.
func (c *call) matchesFilter(filter string, values ...string) bool {
	return c.query(filter) == "" || oneOf(c.query(filter), values...)
}

// origin is the address of the API, as the client asked it.
func (c *call) origin() string {
	return cmp.Or(c.URL.Scheme, ifElse(c.TLS == nil, "http", "https")) + "://" + cmp.Or(c.Host, c.URL.Host) + c.Header.Get(prefixHeader)
}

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
