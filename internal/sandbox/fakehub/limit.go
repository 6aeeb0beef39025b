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
// per user, and separately for GraphQL, in points. A 304 is free. Past it, every call is 403.
// The secondary limits are not counted: inject [SecondaryLimit] instead.
func (h *Hub) SetRateLimit(perHour int) {
	defer h.lock()()
	h.perHour = perHour
}

func (h *Hub) rateLimitOf(login, resource string) *rateLimit {
	key := resource + " " + lower(login)
	limit, period := h.perHour, time.Hour
	if resource == "search" {
		limit, period = 30, time.Minute
	}
	l := h.rateLimits[key]
	if l == nil || !time.Now().Before(l.reset) {
		l = &rateLimit{resource: resource, reset: now().Add(period)}
		h.rateLimits[key] = l
	}
	l.limit = limit
	return l
}

// MostUsed returns the largest share of a primary limit that anyone has used before its
// reset. The resource is "core", "graphql" or "search".
func (h *Hub) MostUsed(resource string) float64 {
	defer h.lock()()
	return h.mostUsed[resource]
}

func (h *Hub) spend(l *rateLimit, points int) {
	l.used += points
	h.mostUsed[l.resource] = max(h.mostUsed[l.resource], float64(l.used)/float64(l.limit))
}

func (l *rateLimit) exhausted() bool { return l.used >= l.limit }

func (l *rateLimit) setHeaders(header http.Header) {
	header.Set("X-RateLimit-Limit", toString(l.limit))
	header.Set("X-RateLimit-Remaining", toString(max(l.limit-l.used, 0)))
	header.Set("X-RateLimit-Used", toString(l.used))
	header.Set("X-RateLimit-Reset", toString(l.reset.Unix()))
	header.Set("X-RateLimit-Resource", l.resource)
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

// rateLimitOwner returns whose rate limit a call counts against.
func (c *call) rateLimitOwner() string {
	if in := c.token.installation; in != nil {
		return "installation " + toString(in.id)
	}
	return c.token.Login
}

// rateLimitResource returns which of their limits a call counts against.
func (c *call) rateLimitResource() string {
	switch c.URL.Path {
	case "/graphql":
		return "graphql"
	case "/search/issues":
		return "search"
	default:
		return "core"
	}
}
