// Package github is pager's side of GitHub: the webhook door, the calls that
// read and change things, and the translation of both into [item.Signal].
//
// It decodes into small structs of its own. go-github's types fail on payloads
// that are valid, such as a repository with a list among its custom properties,
// and would carry a leaked secret or a vulnerability's text into memory and logs.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/pager/pager/item"
)

// A Client calls GitHub with one credential. It is safe for concurrent use. No
// call that may have had an effect is retried here; one that GitHub refuses
// returns an [*Error].
type Client struct {
	*credential
	app     *appState    // nil for a personal token
	idsWork *atomic.Bool // a call by a repository's id has succeeded
	until   time.Time    // see [Client.Until]
	polling bool         // its calls are spread out, and leave a reserve
}

// New returns a client for the API at apiURL. It makes no call.
func New(apiURL, token string, transport http.RoundTripper) (*Client, error) {
	base, err := url.Parse(strings.TrimSuffix(apiURL, "/") + "/")
	if err != nil {
		return nil, fmt.Errorf("GitHub's API URL: %w", err)
	}
	web := &http.Client{Transport: transport, CheckRedirect: checkRedirect}
	who := newCredential(base, web, func(context.Context) (string, error) { return token, nil })
	return &Client{credential: who, idsWork: &atomic.Bool{}}, nil
}

// ErrLapsed is returned for a write after the time given to [Client.Until].
var ErrLapsed = errors.New("the time for it has passed")

// Until returns a client that reads as c does, but sends no write after t.
func (c *Client) Until(t time.Time) *Client {
	limited := *c
	limited.until = t
	return &limited
}

// A request is one call.
type request struct {
	method, path string
	body         any       // nil for none
	etag         string    // if it still holds, the call is free and returns errUnchanged
	repo         item.Repo // the repository that it is about, if any
	readOnly     bool      // it changes nothing, though it is not a GET
}

func (r request) writes() bool { return r.method != http.MethodGet && !r.readOnly }

// call sends body, if it is not nil, and decodes the answer into out, if that is not.
func (c *Client) call(ctx context.Context, method string, to endpoint, body, out any) (*gogithub.Response, error) {
	r := to.request(method)
	r.body = body
	return c.do(ctx, r, out)
}

func (c *Client) do(ctx context.Context, r request, out any) (*gogithub.Response, error) {
	rest, inRepo := strings.CutPrefix(r.path, repoPath(r.repo))
	if !inRepo || r.repo.ID == 0 {
		return c.sendAuthorized(ctx, r, out)
	}
	res, err := c.doByID(ctx, r, rest, out)
	if isMoved(err) {
		return res, errMoved
	}
	return res, err
}

// sendAuthorized sends a request with the credential that may make it.
func (c *Client) sendAuthorized(ctx context.Context, r request, out any) (*gogithub.Response, error) {
	if c.app != nil && r.installedOn() != "" {
		return c.sendAsInstallation(ctx, r, out)
	}
	return c.sendAs(ctx, c.credential, r, out)
}

// sendAs waits for a request's turn, and sends it.
func (c *Client) sendAs(ctx context.Context, who *credential, r request, out any) (*gogithub.Response, error) {
	switch {
	case r.writes():
		if err := who.writes.Wait(ctx); err != nil {
			return nil, err
		}
		if !c.until.IsZero() && time.Now().After(c.until) {
			return nil, ErrLapsed
		}
	case c.polling:
		if err := who.waitToPoll(ctx, r); err != nil {
			return nil, err
		}
	}
	return who.send(ctx, r, out)
}

func (c *Client) write(ctx context.Context, method string, to endpoint, body, out any) error {
	_, err := c.call(ctx, method, to, body, out)
	return err
}

func get[T any](ctx context.Context, c *Client, from endpoint) (T, error) {
	var out T
	_, err := c.call(ctx, http.MethodGet, from, nil, &out)
	return out, err
}

// Login returns the login of the credential's user. An App is nobody's: once
// GitHub has taken its key, Login returns "".
func (c *Client) Login(ctx context.Context) (string, error) {
	if c.app != nil {
		_, err := c.BotLogin(ctx)
		return "", err
	}
	me, err := get[user](ctx, c, atRoot("user"))
	return me.Login, err
}
