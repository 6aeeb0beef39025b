package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	gogithub "github.com/google/go-github/v60/github"
	"golang.org/x/time/rate"
)

// callTimeout is longer than the ten seconds after which GitHub itself gives up.
const callTimeout = 20 * time.Second

// A credential is whatever GitHub keeps rate limits for: a personal token, an App, or
// one of an App's installations. It sends the HTTP requests.
type credential struct {
	api *gogithub.Client
	// graphQLAPI is a second client because, on Enterprise Server, go-github would
	// count REST and GraphQL calls against one limit.
	graphQLAPI *gogithub.Client
	token      func(context.Context) (string, error)
	writes     *rate.Limiter
	reads      map[pace]*rate.Limiter

	name   string                                              // such as "installation 7"; empty for a token or an App
	onCall func(kind string, failure error, retryAt time.Time) // see [Client.OnCall]

	mu                      sync.Mutex
	health                  Health
	restQuota, graphQLQuota quota
	searchQuota             quota
}

// A quota is what GitHub last said about one of a credential's rate limits.
type quota struct {
	hourly    gogithub.Rate
	lastLimit *Error // the last rate limit that a call ran into, or nil
}

// Health is what the calls so far have shown about a credential.
type Health struct {
	Accepted bool      // some call has succeeded
	Refusal  string    // GitHub's 401, until a call succeeds again
	Expires  time.Time // zero if it does not expire, or no response has said
	Scopes   string    // of a classic token, as in "repo, workflow"
}

func newCredential(base *url.URL, web *http.Client, token func(context.Context) (string, error)) *credential {
	api := gogithub.NewClient(web)
	api.BaseURL = base
	api.UserAgent = "pager"
	return &credential{
		api: api, graphQLAPI: gogithub.NewClient(web), token: token,
		writes: newWriteLimiter(), reads: newReadLimiters(),
	}
}

// forInstallation returns the credential of one of an App's installations. Its
// calls are reported along with the App's.
func (c *credential) forInstallation(id int64, token func(context.Context) (string, error)) *credential {
	installed := newCredential(c.api.BaseURL, c.api.Client(), token)
	installed.name = fmt.Sprint("installation ", id)
	installed.onCall = c.onCall
	return installed
}

// Health returns what the calls so far have shown about the credential. It makes no call.
func (c *Client) Health() Health {
	c.credential.mu.Lock()
	defer c.credential.mu.Unlock()
	return c.credential.health
}

// quotaFor returns the quota that a request counts against. The caller holds c.mu.
func (c *credential) quotaFor(r request) *quota {
	switch {
	case r.isGraphQL():
		return &c.graphQLQuota
	case strings.HasPrefix(r.path, searchPath):
		return &c.searchQuota
	default:
		return &c.restQuota
	}
}

// send makes one HTTP request at once, and decodes the response into out unless that is nil.
func (c *credential) send(ctx context.Context, r request, out any) (*gogithub.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	req, err := c.build(ctx, r)
	if err != nil {
		return nil, err
	}
	api := c.api
	if r.isGraphQL() {
		api = c.graphQLAPI
	}
	res, err := api.Do(ctx, req, out)
	if accepted, ok := errors.AsType[*gogithub.AcceptedError](err); ok { // go-github makes a 202 an error
		err = nil
		if out != nil {
			err = decode(accepted.Raw, out)
		}
	}
	err = translateError(res, err)
	if HasStatus(err, http.StatusNotModified) {
		err = errUnchanged
	}
	if res != nil {
		c.noteResponse(r, res, err)
	}
	c.report(r, err)
	return res, err
}

func (c *credential) build(ctx context.Context, r request) (*http.Request, error) {
	token, err := c.token(ctx)
	if err != nil {
		return nil, err
	}
	return c.api.NewRequest(r.method, r.path, r.body, func(req *http.Request) {
		if token != "" {
			req.Header.Set("Authorization", "Bearer "+token)
		}
		if r.etag != "" {
			req.Header.Set("If-None-Match", r.etag)
		}
		if r.modifiedSince != "" {
			req.Header.Set("If-Modified-Since", r.modifiedSince)
		}
	})
}

// noteResponse updates the credential's quota and health.
func (c *credential) noteResponse(r request, res *gogithub.Response, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if res.Rate.Limit > 0 {
		c.quotaFor(r).hourly = res.Rate
	}
	answer, _ := errors.AsType[*Error](err)
	switch {
	case answer != nil && answer.isRateLimit():
		c.quotaFor(r).lastLimit = answer
	case HasStatus(err, http.StatusUnauthorized):
		c.health.Refusal = err.Error()
	case err == nil:
		c.health.Accepted = true
		c.health.Refusal = ""
		c.health.Scopes = res.Header.Get("X-OAuth-Scopes")
		// For some tokens GitHub gives the present time as the expiry, which means nothing.
		if expires := res.TokenExpiration.Time; expires.Sub(answeredAt(res)).Abs() > 10*time.Minute {
			c.health.Expires = expires.UTC()
		}
	}
}

// OnCall sets a function to be called after each call to GitHub. Set it before the first.
//
// kind is "read" or "write", after the installation if there is one, as in "installation 7
// read". failure is nil unless GitHub is out of service for this credential: the refusal of
// one call is no failure. retryAt is when a rate limit ends, if one was the cause.
func (c *Client) OnCall(report func(kind string, failure error, retryAt time.Time)) {
	c.credential.onCall = report
}

func (c *credential) report(r request, err error) {
	if c.onCall == nil {
		return
	}
	kind := "read"
	if r.writes() {
		kind = "write"
	}
	if !isOutage(err) {
		err = nil
	}
	retryAt, _ := RetryAt(err)
	c.onCall(strings.TrimSpace(c.name+" "+kind), err, retryAt)
}

// isOutage reports whether err is no answer, a 5xx, a rate limit or a suspended account.
func isOutage(err error) bool {
	if err == nil || errors.Is(err, errUnchanged) {
		return false
	}
	suspended := HasStatus(err, http.StatusForbidden) && strings.Contains(err.Error(), "suspended")
	return suspended || Refusal(err) == nil
}

// answeredAt returns the time of a response by GitHub's clock.
func answeredAt(res *gogithub.Response) time.Time {
	date, _ := http.ParseTime(res.Header.Get("Date")) // zero if it is missing
	return cmp.Or(date, time.Now()).UTC()
}
