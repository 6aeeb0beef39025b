// Package github is pager's side of GitHub: the webhook door, the calls that
// read and change things, and the translation of both into [item.Signal].
//
// It decodes into small structs of its own. go-github's types fail on payloads
// that are valid, such as a repository with a list among its custom properties,
// and would carry a leaked secret or a vulnerability's text into memory and logs.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	gogithub "github.com/google/go-github/v60/github"
	"golang.org/x/time/rate"

	"github.com/pager/pager/item"
)

// callTimeout leaves room beyond the ten seconds after which GitHub gives up.
const callTimeout = 20 * time.Second

// A Client calls GitHub with one credential. It is safe for concurrent use. No
// call is retried here; one that GitHub refuses returns an [*Error].
type Client struct {
	*credential
	until time.Time
}

type credential struct {
	api    *gogithub.Client
	writes *rate.Limiter

	mu     sync.Mutex
	status Status
}

// Status is what the calls so far have shown of a credential.
type Status struct {
	Refusal string    // GitHub's answer, for as long as it refuses the credential
	Expires time.Time // zero if it does not, or no answer has said
	Scopes  string    // of a classic token, as in "repo, workflow"
}

// New returns a client for the API at apiURL. It makes no call.
func New(apiURL, token string, transport http.RoundTripper) (*Client, error) {
	base, err := url.Parse(strings.TrimSuffix(apiURL, "/") + "/")
	if err != nil {
		return nil, fmt.Errorf("GitHub's API URL: %w", err)
	}
	api := gogithub.NewClient(&http.Client{Transport: transport, CheckRedirect: checkRedirect})
	if token != "" {
		api = api.WithAuthToken(token)
	}
	api.BaseURL, api.UserAgent = base, "pager"
	// GitHub allows 80 writes a minute, and asks that they be a second apart.
	return &Client{credential: &credential{api: api, writes: rate.NewLimiter(rate.Every(time.Second), 15)}}, nil
}

// ErrLapsed is returned for a write after the time given to [Client.Until].
var ErrLapsed = errors.New("the time for it has passed")

// Until returns a client that reads as c does, but sends no write after t.
func (c *Client) Until(t time.Time) *Client { return &Client{c.credential, t} }

// checkRedirect follows a renamed repository, but lets the token reach no other
// host, and lets no write turn into a read that would look like its success.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > 3 || req.Method != first.Method || req.URL.Scheme != first.URL.Scheme || req.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// Status makes no call.
func (c *Client) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// call sends body, if it is not nil, and decodes the answer into out, if that is not.
func (c *Client) call(ctx context.Context, method, path string, body, out any) (*gogithub.Response, error) {
	if method != http.MethodGet {
		if err := c.writes.Wait(ctx); err != nil {
			return nil, err
		}
		if !c.until.IsZero() && time.Now().After(c.until) {
			return nil, ErrLapsed
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	req, err := c.api.NewRequest(method, path, body)
	if err != nil {
		return nil, err
	}
	res, err := c.api.Do(ctx, req, out)
	if accepted, ok := errors.AsType[*gogithub.AcceptedError](err); ok {
		err = nil
		if out != nil {
			err = decode(accepted.Raw, out)
		}
	}
	err = explain(res, err)
	c.note(res, err)
	return res, err
}

func (c *Client) note(res *gogithub.Response, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case HasStatus(err, http.StatusUnauthorized):
		c.status.Refusal = err.Error()
	case err == nil:
		c.status.Refusal, c.status.Scopes = "", res.Header.Get("X-OAuth-Scopes")
		// Some tokens are given the present time as their expiry, which means nothing.
		date, _ := http.ParseTime(res.Header.Get("Date"))
		if expires := res.TokenExpiration.Time; expires.Sub(cmp.Or(date, time.Now())).Abs() > 10*time.Minute {
			c.status.Expires = expires.UTC()
		}
	}
}

func (c *Client) write(ctx context.Context, method, path string, body, out any) error {
	_, err := c.call(ctx, method, path, body, out)
	return err
}

func get[T any](ctx context.Context, c *Client, path string) (T, error) {
	var out T
	_, err := c.call(ctx, http.MethodGet, path, nil, &out)
	return out, err
}

// maxPages bounds every listing, at 100 entries a page.
const maxPages = 30

// pages reads a listing page by page. An error ends it.
func pages[P any](ctx context.Context, c *Client, path string) iter.Seq2[P, error] {
	path, query, _ := strings.Cut(path, "?")
	return func(yield func(P, error) bool) {
		for n := 1; n <= maxPages; n++ {
			var page P
			at := strings.TrimSuffix(fmt.Sprintf("%s?per_page=100&page=%d&%s", path, n, query), "&")
			res, err := c.call(ctx, http.MethodGet, at, nil, &page)
			if !yield(page, err) || err != nil || res.NextPage == 0 {
				return
			}
		}
	}
}

// list reads a whole listing whose pages are arrays.
func list[T any](ctx context.Context, c *Client, path string) (all []T, err error) {
	for page, err := range pages[[]T](ctx, c, path) {
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
	}
	return all, nil
}

// in returns a path inside a repository. Its arguments must be safe in a URL.
func in(repo item.Repo, format string, args ...any) string {
	owner, name, _ := strings.Cut(repo.Name, "/")
	return "repos/" + url.PathEscape(owner) + "/" + url.PathEscape(name) + fmt.Sprintf(format, args...)
}

// Login returns the login of the credential's user.
func (c *Client) Login(ctx context.Context) (string, error) {
	me, err := get[user](ctx, c, "user")
	return me.Login, err
}
