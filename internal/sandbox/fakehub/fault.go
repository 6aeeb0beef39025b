package fakehub

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// Fault makes matching calls go wrong. To merge and then lose the answer, once:
//
//	hub.Inject(Fault{Method: "PUT", Path: "*/merge", Times: 1, After: true, Reply: Disconnect})
type Fault struct {
	Method string // "" matches any
	// Path matches the whole path, where * stands for any text, slashes too; ""
	// matches any. A pattern for /repos/owner/name also matches that
	// repository's /repositories/{id} paths.
	Path  string
	Times int  // how many calls it applies to; 0 means until it is cleared
	After bool // perform the call first, webhooks included, and discard its answer
	// Reply answers in the hub's place, with no lock held: [Status],
	// [BadGateway], [PrimaryLimit], [SecondaryLimit], [Hang], [Disconnect], or
	// any handler of your own.
	Reply http.HandlerFunc

	matches func(Call) bool
}

// Inject switches a fault on and returns the function that clears it. Of
// several that match a call, the oldest applies.
func (h *Hub) Inject(f Fault) (clearFault func()) {
	defer h.lock()()
	f.matches = matcher(f.Method, f.Path)
	h.faults = append(h.faults, &f)
	return func() {
		defer h.lock()()
		h.removeFault(&f)
	}
}

func (h *Hub) removeFault(f *Fault) {
	h.faults = filter(h.faults, func(other *Fault) bool { return other != f })
}

func (h *Hub) matchFault(c Call) *Fault {
	f := find(h.faults, func(f *Fault) bool { return f.matches(c) })
	if f != nil && f.Times > 0 {
		f.Times--
		if f.Times == 0 {
			h.removeFault(f)
		}
	}
	return f
}

func matcher(method, path string) func(Call) bool {
	pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(path), `\*`, ".*") + "$")
	return func(c Call) bool {
		methodMatches := method == "" || method == c.Method
		pathMatches := path == "" || pattern.MatchString(c.Path) || pattern.MatchString(c.pathByName)
		return methodMatches && pathMatches
	}
}

// Status replies with the given status and body, as JSON unless the headers,
// which are pairs of name and value, say otherwise.
func Status(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", jsonType)
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // it fails only if the client has gone
	}
}

// BadGateway replies with a 502 page in HTML.
func BadGateway(w http.ResponseWriter, r *http.Request) {
	const page = "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>"
	Status(http.StatusBadGateway, page, "Content-Type", "text/html")(w, r)
}

// PrimaryLimit replies that the hour's calls are used up until reset. GitHub
// sends it with status 403 or 429.
func PrimaryLimit(status int, reset time.Time) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		(&rateLimit{resource: "core", limit: 5000, used: 5000, reset: reset}).setHeaders(w.Header())
		_, body := refuse(status, limitExceeded).encode()
		Status(status, string(body))(w, r)
	}
}

// SecondaryLimit replies that calls come too fast, with status 403 or 429. If
// retryAfter is zero there is no Retry-After header, and only the message tells.
func SecondaryLimit(status int, retryAfter time.Duration) http.HandlerFunc {
	r := refuse(status, "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.")
	if retryAfter == 0 {
		return Status(status, string(encode(r.body)))
	}
	r = r.with(object{"documentation_url": docsURL + "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits"})
	return Status(status, string(encode(r.body)), "Retry-After", toString(int64(retryAfter/time.Second)))
}

// Hang sends nothing until the request's context ends.
func Hang(w http.ResponseWriter, r *http.Request) {
	<-r.Context().Done()
	Disconnect(w, r)
}

// Disconnect breaks the connection without an answer. Over a socket that was
// used before, net/http's client repeats a GET once by itself.
func Disconnect(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
