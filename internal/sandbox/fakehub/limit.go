package fakehub

import (
	"net/http"
	"time"
)

const limitExceeded = "API rate limit exceeded for user."

// budget is what one user has spent of one hour's primary rate limit.
type budget struct {
	resource    string
	limit, used int
	reset       time.Time
}

// SetRateLimit changes the primary limit from 5,000 calls an hour. It is counted
// per user, GraphQL apart, and a 304 is free; past it every call is 403. The
// secondary limits are not counted: inject [SecondaryLimit] instead.
func (h *Hub) SetRateLimit(perHour int) {
	defer h.lock()()
	h.perHour = perHour
}

func (h *Hub) budget(login, resource string) *budget {
	key := resource + " " + fold(login)
	b := h.budgets[key]
	if b == nil || !time.Now().Before(b.reset) {
		b = &budget{resource: resource, reset: now().Add(time.Hour)}
		h.budgets[key] = b
	}
	b.limit = h.perHour
	return b
}

func (b *budget) describe(header http.Header) {
	header.Set("X-RateLimit-Limit", text(b.limit))
	header.Set("X-RateLimit-Remaining", text(max(b.limit-b.used, 0)))
	header.Set("X-RateLimit-Used", text(b.used))
	header.Set("X-RateLimit-Reset", text(b.reset.Unix()))
	header.Set("X-RateLimit-Resource", b.resource)
}

// GraphQLLimit replies as GraphQL does when its hour's points are used up: with
// status 200, and an error whose type is "RATE_LIMITED" or "RATE_LIMIT".
func GraphQLLimit(errorType string, reset time.Time) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		(&budget{resource: "graphql", limit: 5000, used: 5000, reset: reset}).describe(w.Header())
		body := encode(object{"errors": []graphError{{Type: errorType, Message: limitExceeded}}})
		Status(http.StatusOK, string(body))(w, r)
	}
}

// spender names whose limit a call counts against.
func (c *call) spender() string {
	if in := c.token.installation; in != nil {
		return "installation " + text(in.id)
	}
	return c.token.Login
}
