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

const (
	// callTimeout leaves room beyond the ten seconds after which GitHub gives up.
	callTimeout = 20 * time.Second
	// pollsPerSecond is a third of the 900 reads a minute that GitHub allows.
	pollsPerSecond = 5
	// pollBurst is as many polls as go out at once. With half of the hour's calls
	// used, each poll takes that many turns.
	pollBurst = 10
)

// A credential is whatever GitHub keeps limits for: a personal token, an App, or
// one of an App's installations.
type credential struct {
	api *gogithub.Client
	// graphAPI sends GraphQL. On Enterprise Server, go-github would count both
	// kinds of call against one limit.
	graphAPI      *gogithub.Client
	token         func(context.Context) (string, error)
	writes, polls *rate.Limiter

	name   string // tells an installation's calls from the others'
	onCall func(kind string, failure error, retryAt time.Time)

	mu     sync.Mutex
	status Status
	rates  map[bool]gogithub.Rate // by whether it is GraphQL's, which is counted apart
	limits map[bool]*Error        // likewise: the last rate limit that a call ran into
}

// Status is what the calls so far have shown of a credential.
type Status struct {
	Refusal string    // GitHub's answer, for as long as it refuses the credential
	Expires time.Time // zero if it does not, or no answer has said
	Scopes  string    // of a classic token, as in "repo, workflow"
	// Accepted is set once a call with the credential has succeeded.
	Accepted bool
}

func newCredential(base *url.URL, web *http.Client, token func(context.Context) (string, error)) *credential {
	api := gogithub.NewClient(web)
	api.BaseURL, api.UserAgent = base, "pager"
	return &credential{
		api: api, graphAPI: gogithub.NewClient(web), token: token, rates: map[bool]gogithub.Rate{}, limits: map[bool]*Error{},
		// GitHub allows 80 writes a minute, and asks that they be a second apart.
		writes: rate.NewLimiter(rate.Every(time.Second), 15), polls: rate.NewLimiter(pollsPerSecond, pollBurst),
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

// Status makes no call.
func (c *credential) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// waitToPoll slows polling once half of the hour's calls are used, and keeps the
// last quarter from it: those are for buttons. A limit that one call has run into
// holds for every poll.
func (c *credential) waitToPoll(ctx context.Context, r request) error {
	c.mu.Lock()
	hour, limit := c.rates[r.path == graphQLPath], c.limits[r.path == graphQLPath]
	c.mu.Unlock()
	switch {
	case limit != nil && limit.RetryAt.After(time.Now()):
		return limit
	case !hour.Reset.After(time.Now()) || hour.Remaining > hour.Limit/2:
		return c.polls.Wait(ctx)
	case hour.Remaining > hour.Limit/4:
		return c.polls.WaitN(ctx, pollBurst)
	default:
		return &Error{Status: http.StatusTooManyRequests, Message: "the rest of this hour's calls are kept for buttons", RetryAt: hour.Reset.Time}
	}
}

var errUnchanged = errors.New("nothing has changed")

func (c *credential) send(ctx context.Context, r request, out any) (*gogithub.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	req, err := c.build(ctx, r)
	if err != nil {
		return nil, err
	}
	api := c.api
	if r.path == graphQLPath {
		api = c.graphAPI
	}
	res, err := api.Do(ctx, req, out)
	if accepted, ok := errors.AsType[*gogithub.AcceptedError](err); ok {
		err = nil
		if out != nil {
			err = decode(accepted.Raw, out)
		}
	}
	if err = translateError(res, err); HasStatus(err, http.StatusNotModified) {
		err = errUnchanged
	}
	if res != nil {
		c.note(r, res, err)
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
	})
}

func (c *credential) note(r request, res *gogithub.Response, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if res.Rate.Limit > 0 {
		c.rates[r.path == graphQLPath] = res.Rate
	}
	switch e, _ := errors.AsType[*Error](err); {
	case e != nil && !e.RetryAt.IsZero():
		c.limits[r.path == graphQLPath] = e
	case HasStatus(err, http.StatusUnauthorized):
		c.status.Refusal = err.Error()
	case err == nil:
		c.status.Accepted = true
		c.status.Refusal, c.status.Scopes = "", res.Header.Get("X-OAuth-Scopes")
		// Some tokens are given the present time as their expiry, which means nothing.
		if expires := res.TokenExpiration.Time; expires.Sub(answeredAt(res)).Abs() > 10*time.Minute {
			c.status.Expires = expires.UTC()
		}
	}
}

// OnCall has report told of the end of each call. Set it before the first.
//
// The kind tells reads from writes, and one installation from another. The failure
// is nil if GitHub has answered, even with a refusal of that one call. For a rate
// limit, retryAt is when that ends.
func (c *Client) OnCall(report func(kind string, failure error, retryAt time.Time)) {
	c.onCall = report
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

// isOutage holds for no answer, a 5xx, a rate limit and a suspended account.
func isOutage(err error) bool {
	if err == nil || errors.Is(err, errUnchanged) {
		return false
	}
	suspended := HasStatus(err, http.StatusForbidden) && strings.Contains(err.Error(), "suspended")
	return suspended || Refusal(err) == nil
}

// answeredAt is the time of an answer by GitHub's clock.
func answeredAt(res *gogithub.Response) time.Time {
	date, _ := http.ParseTime(res.Header.Get("Date")) // zero if it is missing
	return cmp.Or(date, time.Now()).UTC()
}
