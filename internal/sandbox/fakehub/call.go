package fakehub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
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
	points int         // what it costs of the rate limit, if that is more than one
}

type handler func(*call) reply

type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{status: http.StatusOK, body: body} }
func created(body any) reply { return reply{status: http.StatusCreated, body: body} }
func notFound() reply        { return refuse(http.StatusNotFound, "Not Found") }

func refuse(status int, message string) reply {
	return reply{status: status, body: object{"message": message, "documentation_url": docsURL, "status": toString(status)}}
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
func (r reply) with(fields object) reply {
	return reply{status: r.status, body: r.body.(object).with(fields)}
}

func (r reply) encode() (status int, body []byte) {
	if r.body == nil {
		return r.status, nil
	}
	return r.status, encode(r.body)
}

// decodeBody passes the request's JSON to handle. An empty body gives the zero value.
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

// withResource returns a handler that finds the resource that the path names,
// and passes it to handle, or answers 404.
func withResource[T any](lookUp func(*call) *T, handle func(*T, *call) reply) handler {
	return func(c *call) reply {
		if resource := lookUp(c); resource != nil {
			return handle(resource, c)
		}
		return notFound()
	}
}

// withBody adapts a method whose last parameter is the request's decoded JSON.
func withBody[T, In any](handle func(*T, *call, In) reply) func(*T, *call) reply {
	return func(resource *T, c *call) reply {
		return decodeBody(c, func(in In) reply { return handle(resource, c, in) })
	}
}

func oneOf(value string, allowed ...string) bool { return slices.Contains(allowed, value) }

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

// matchesFilter reports whether a filter in the query is absent or one of values.
func (c *call) matchesFilter(filter string, values ...string) bool {
	return c.query(filter) == "" || oneOf(c.query(filter), values...)
}

// origin is the address of the API, as the client wrote it.
func (c *call) origin() string {
	scheme := cmp.Or(c.URL.Scheme, ifElse(c.TLS == nil, "http", "https"))
	return scheme + "://" + cmp.Or(c.Host, c.URL.Host) + c.Header.Get(prefixHeader)
}
