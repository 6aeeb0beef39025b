package fakehub

import (
	"net/http"
	"time"
)

const limitExceeded = "API rate limit exceeded for user."

// rateLimit is what one user has spent of one hour's primary rate limit.
type rateLimit struct {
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

func (h *Hub) rateLimitOf(login, resource string) *rateLimit {
	key := resource + " " + lower(login)
	b := h.rateLimits[key]
	if b == nil || !time.Now().Before(b.reset) {
		b = &rateLimit{resource: resource, reset: now().Add(time.Hour)}
		h.rateLimits[key] = b
	}
	b.limit = h.perHour
	return b
}

func (b *rateLimit) setHeaders(header http.Header) {
	header.Set("X-RateLimit-Limit", toString(b.limit))
	header.Set("X-RateLimit-Remaining", toString(max(b.limit-b.used, 0)))
	header.Set("X-RateLimit-Used", toString(b.used))
	header.Set("X-RateLimit-Reset", toString(b.reset.Unix()))
	header.Set("X-RateLimit-Resource", b.resource)
}

// GraphQLLimit replies as GraphQL does when its hour's points are used up: with
// status 200, and an error whose type is "RATE_LIMITED" or "RATE_LIMIT".
func GraphQLLimit(errorType string, reset time.Time) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		(&rateLimit{resource: "graphql", limit: 5000, used: 5000, reset: reset}).setHeaders(w.Header())
		body := encode(object{"errors": []graphError{{Type: errorType, Message: limitExceeded}}})
		Status(http.StatusOK, string(body))(w, r)
	}
}

// rateLimitOwner names whose limit a call counts against.
func (c *call) rateLimitOwner() string {
	if in := c.token.installation; in != nil {
		return "installation " + toString(in.id)
	}
	return c.token.Login
}
