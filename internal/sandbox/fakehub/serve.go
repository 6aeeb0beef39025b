package fakehub

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Call is a request that the hub received, whatever became of it.
type Call struct {
	At     time.Time
	Method string
	Path   string // as sent
	Query  url.Values
	Body   string
	Token  string
	Login  string // whose token it is; "" if nobody's
	Status int    // the hub's own answer; 0 if a fault answered in its place

	pathByName string // Path, with /repositories/{id} written as /repos/owner/name
}

// Calls returns the calls that match, oldest first. The arguments match as a
// [Fault]'s do, so Calls("", "") is all of them.
func (h *Hub) Calls(method, path string) []Call {
	defer h.lock()()
	return filter(h.received, matcher(method, path))
}

// ServeHTTP answers one API call. Under a [Disconnect] fault it panics with
// [http.ErrAbortHandler], as net/http's server expects.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Date", now().Format(http.TimeFormat)) // only a real server would add it
	index, fault := h.receive(r, body)
	if fault == nil || fault.After {
		answer := &statusWriter{ResponseWriter: w}
		if fault != nil {
			answer.ResponseWriter = httptest.NewRecorder() // the fault answers in its place
		}
		answer.onStatus = func(status int) {
			defer h.lock()()
			h.received[index].Status = status
		}
		h.mux.ServeHTTP(answer, rewound(r, body))
	}
	if fault != nil {
		fault.Reply(w, rewound(r, body))
	}
}

// rewound returns a copy of a request whose body can be read from the start.
func rewound(r *http.Request, body []byte) *http.Request {
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	return r
}

// prefixHeader carries the prefix that [Hub.Enterprise] has cut from the path, so
// that Link and Location headers can put it back.
const prefixHeader = "X-Forwarded-Prefix"

// Enterprise serves the hub as GitHub Enterprise Server would: under /api/v3,
// with GraphQL at /api/graphql. [Hub.Calls] and faults see the paths without those.
func (h *Hub) Enterprise() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/api/graphql", http.StripPrefix("/api", h))
	mux.Handle("/api/v3/graphql", http.NotFoundHandler())
	mux.Handle("/api/v3/", http.StripPrefix("/api/v3", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.Header.Set(prefixHeader, "/api/v3")
		h.ServeHTTP(w, r)
	})))
	return mux
}

// statusWriter reports the status before the client can see it.
type statusWriter struct {
	http.ResponseWriter
	onStatus func(status int)
}

func (w *statusWriter) WriteHeader(status int) {
	w.onStatus(status)
	w.ResponseWriter.WriteHeader(status)
}

// receive takes the lock, records a call and picks its fault, if any.
func (h *Hub) receive(r *http.Request, body []byte) (index int, fault *Fault) {
	defer h.lock()()
	c := Call{
		At: time.Now(), Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Body: string(body),
		Token: bearer(r), Login: h.tokens[bearer(r)].Login, pathByName: r.URL.Path,
	}
	if rest, byID := strings.CutPrefix(c.Path, "/repositories/"); byID {
		id, _, _ := strings.Cut(rest, "/")
		if repo := h.repoByID(id); repo != nil {
			c.pathByName = "/repos/" + repo.fullName() + rest[len(id):]
		}
	}
	h.received = append(h.received, c)
	return len(h.received) - 1, h.matchFault(c)
}

// endpoint serves a handler to those who have a token.
func (h *Hub) endpoint(handle handler) http.HandlerFunc { return h.endpointWith(requireToken, handle) }

// An authenticator finds out who is calling. It returns the message of a 401, or "".
type authenticator func(*call) string

// optionalToken admits a call without a credential, but not one with a bad credential.
func optionalToken(c *call) string {
	if c.Header.Get("Authorization") == "" {
		return ""
	}
	return requireToken(c)
}

func requireToken(c *call) string {
	c.token = c.hub.tokens[bearer(c.Request)]
	if !c.token.valid() {
		return "Bad credentials"
	}
	if expires := c.token.Expires; !expires.IsZero() {
		c.header.Set("GitHub-Authentication-Token-Expiration", expires.UTC().Format("2006-01-02 15:04:05 MST"))
	}
	if c.token.Scopes != nil {
		c.header.Set("X-OAuth-Scopes", strings.Join(c.token.Scopes, ", "))
	}
	return ""
}

// endpointWith turns a handler into an HTTP one, behind authentication, the rate limit and
// conditional requests. The handler runs under the lock.
func (h *Hub) endpointWith(authenticate authenticator, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // ServeHTTP has put it in memory
		status, answer := h.answer(&call{Request: r, hub: h, body: body, header: w.Header()}, authenticate, handle)
		if answer != nil {
			w.Header().Set("Content-Type", jsonType)
		}
		w.WriteHeader(status)
		_, _ = w.Write(answer) // it fails only if the client has gone
	}
}

func (h *Hub) answer(c *call, authenticate authenticator, handle handler) (status int, body []byte) {
	defer h.lock()()
	if why := authenticate(c); why != "" {
		return refuse(http.StatusUnauthorized, why).encode()
	}
	limit := h.rateLimitOf(c.rateLimitOwner(), c.rateLimitResource())
	defer func() { limit.setHeaders(c.header) }()
	if limit.exhausted() {
		return refuse(http.StatusForbidden, limitExceeded).encode()
	}
	status, body = handle(c).encode()
	hasETag := c.Method == http.MethodGet && status == http.StatusOK && limit.resource != "search"
	if status == http.StatusNotModified || hasETag && c.unchanged(body) {
		return http.StatusNotModified, nil
	}
	h.spend(limit, max(c.points, 1))
	return status, body
}

// unchanged sets the answer's ETag and reports whether the client has it.
func (c *call) unchanged(body []byte) bool {
	salt := ifElse(c.hub.quirks.ETagPerToken, c.token.Value, "")
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(slices.Concat([]byte(salt), body)))
	c.header.Set("ETag", "W/"+tag)
	return strings.Contains(c.Header.Get("If-None-Match"), tag)
}
